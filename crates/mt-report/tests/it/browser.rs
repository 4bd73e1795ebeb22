//! Drives a report in headless Chromium: `cargo test -p mt-report -- --ignored`.
//!
//! The page is opened in a frame of another, whose script uses it as a reader would and writes
//! down what is on the screen.

use std::process::Command;

use crate::support::{ALPHA, Case, counts_in};

const READER: &str = r##"
addEventListener("load", () => {
  const page = frames[0].document, figure = page.getElementById("masking"), slider = figure.querySelector("input");
  const drawn = (selector) => [...figure.querySelectorAll(selector)].filter((part) => part.checkVisibility() && !part.closest("[display=none]"));
  const dots = (colour) => drawn(`svg svg path[stroke="${colour}"]`).map((path) => path.getAttribute("d").split("M").length - 1).reduce((a, b) => a + b, 0);
  const lines = [];
  const look = () => lines.push([dots("#d55e00"), dots("#0072b2"), figure.querySelector("output").innerText].join("|"));
  look();
  for (let frame = 0; frame <= slider.max; frame++) {
    slider.value = frame;
    slider.dispatchEvent(new Event("input"));
    look();
  }
  figure.querySelector(".play").click();
  look();
  setTimeout(() => {
    look();
    document.body.textContent = `\n${lines.join("\n")}\n`;
  }, 20000);
});
"##;

/// What the reader saw: the red and blue dots on the screen, and the sentence under the slider.
fn read(html: &str) -> Vec<(usize, usize, String)> {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("reader.html");
    let reader = maud::html! { meta charset="utf-8"; iframe srcdoc=(html) {} script { (maud::PreEscaped(READER)) } };
    std::fs::write(&page, reader.into_string()).unwrap();

    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--virtual-time-budget=30000", "--dump-dom"]);
    // Chromium refuses to run as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&page.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = chromium.arg(&page).output().expect("chromium is on PATH, or CHROMIUM names it");
    let seen = |line: &str| {
        let [red, blue, sentence] = line.split('|').collect::<Vec<_>>()[..] else { return None };
        Some((red.parse().ok()?, blue.parse().ok()?, sentence.to_owned()))
    };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(seen).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn the_slider_replays_the_masking() {
    let case = Case::simulated("dense:n=400");
    let seen = read(&case.report().html());
    let [opened, frames @ .., replay_start, replay_end] = &seen[..] else {
        panic!("saw only {seen:?}")
    };

    assert_eq!(counts_in(&opened.2).0, case.fit.count(ALPHA));
    assert!(frames.len() >= 10 && frames.contains(opened));
    assert_eq!(counts_in(&frames[0].2), (case.fit.path()[0].red, case.fit.path()[0].blue));
    assert!(frames.windows(2).all(|pair| pair[1].0 + pair[1].1 < pair[0].0 + pair[0].1));
    for (red_dots, blue_dots, sentence) in frames {
        // Two panels show each hidden test, less the few dots that others cover.
        let (red, blue) = counts_in(sentence);
        assert!(
            (red..=2 * red).contains(red_dots) && (blue..=2 * blue).contains(blue_dots),
            "{sentence}"
        );
    }
    assert_eq!([replay_start, replay_end], [&frames[0], &frames[frames.len() - 1]]);
}
