//! BH and its adaptive forms, which take no covariate, and the oracle.

use anyhow::Context;
use pi0::Procedure;

use super::{Answer, Method, Pi0};

pub fn methods() -> Vec<Method> {
    let oracle = Method::q_values(
        "oracle",
        "The Bayes oracle, which knows each row's true local fdr.",
        |sample, _| sample.oracle_q_values().context("the scenario has no local fdr"),
    );
    let procedures = Procedure::ALL
        .into_iter()
        .filter(|procedure| procedure.error_rate() == pi0::ErrorRate::Fdr);
    procedures.map(method).chain([oracle.usual_for(|_| true)]).collect()
}

fn method(procedure: Procedure) -> Method {
    use pi0::Method::{Bum, NullOnly, PatraSen};

    let about = format!("{}. {}", procedure.title(), procedure.guarantee());
    let method = Method::new(procedure.to_string(), about, move |sample, levels, _| {
        let adjustment = procedure.adjust(&sample.p_values())?;
        let pi0 = adjustment.estimate.map(|estimate| Pi0 {
            estimate: estimate.pi0,
            interval: Some([estimate.lower.unwrap_or(0.0), estimate.upper]),
        });
        Ok(Answer { pi0, ..Answer::from_q_values(&adjustment.q.to_vec(), levels) })
    });
    match procedure {
        Procedure::BH | Procedure::Storey => method.guaranteed().usual_for(|_| true),
        Procedure::Bky => method.guaranteed(),
        Procedure::Adaptive(NullOnly | Bum | PatraSen) => method.usual_for(|_| true),
        _ => method,
    }
}
