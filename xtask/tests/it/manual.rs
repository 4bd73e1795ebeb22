//! The snippets of docs/simulation.md use private items, so they are quoted from code that is compiled.

#[test]
fn the_manual_quotes_a_real_scenario_and_a_real_method() {
    let unspaced = |text: &str| text.split_whitespace().collect::<String>();
    let blocks = include_str!("../../../docs/simulation.md").split("```rust").skip(1);
    let snippets: Vec<String> =
        blocks.map(|rest| unspaced(rest.split("```").next().unwrap())).collect();
    let sources = [
        include_str!("../../../crates/mt-sim/src/scenarios/continuous.rs"),
        include_str!("../../src/methods/classical.rs"),
    ];
    assert_eq!(snippets.len(), sources.len());
    for (snippet, source) in snippets.iter().zip(sources) {
        assert!(unspaced(source).contains(snippet), "{snippet}");
    }
}
