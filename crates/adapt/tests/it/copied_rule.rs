//! A researcher can copy the default rule into a crate of their own, and change it there.

use adapt::Adapt;

use crate::support::{covariates, draw};

// Only the choice of the stretch uses some of its items.
#[allow(dead_code, unused_imports)]
#[path = "../../src/auto/mod.rs"]
mod auto;

#[test]
fn a_copy_of_the_default_rule_needs_only_the_public_api_and_gives_the_same_answer() {
    for design in ["sparse:n=3000", "interaction:n=3000", "fisher:n=2000"] {
        let sample = draw(design, 1);
        let (p, x) = (sample.p_values(), covariates(&sample));
        let copied = Adapt::new().run_with(&p, &x, &mut auto::AutoRule::new()).unwrap();
        assert_eq!(copied.q_values(), Adapt::new().run(&p, &x).unwrap().q_values(), "{design}");
    }
}
