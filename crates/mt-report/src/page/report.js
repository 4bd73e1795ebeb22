"use strict";

function show(figure, frame) {
  for (const part of figure.querySelectorAll("[data-from]")) {
    const shown = Number(part.dataset.from) <= frame && frame < Number(part.dataset.to);
    part.setAttribute("display", shown ? "inline" : "none");
  }
}

// Saves the frame on show, without the layers of the others.
function save(figure) {
  const svg = figure.querySelector("svg").cloneNode(true);
  svg.querySelectorAll("[display=none]").forEach((part) => part.remove());
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
  link.download = figure.id + ".svg";
  link.click();
}

function wireSlider(figure, slider) {
  const button = figure.querySelector(".play");
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Replay";
  };
  const go = (frame) => {
    slider.value = frame;
    show(figure, frame);
    if (frame >= Number(slider.max)) stop();
  };
  slider.addEventListener("input", () => {
    stop();
    go(slider.valueAsNumber);
  });
  button.addEventListener("click", () => {
    if (timer !== null) return stop();
    button.textContent = "Pause";
    timer = setInterval(() => go(slider.valueAsNumber + 1), 350);
    go(0);
  });
}

for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector(".save").addEventListener("click", () => save(figure));
  const slider = figure.querySelector("input");
  if (slider) wireSlider(figure, slider);
}
