//! BH and its adaptive forms, which take no covariate, and the oracle.

use anyhow::Context;
use pi0::{Estimator, Procedure};

use super::{Answer, Method, Pi0};

pub fn methods() -> Vec<Method> {
    let oracle = Method::q_values(
        "oracle",
        "The Bayes oracle, which knows each row's true local fdr.",
        |sample, _| sample.oracle_q_values().context("the scenario has no local fdr"),
    );
    let procedures = Procedure::ALL.into_iter().filter(|procedure| procedure.error_rate() == "FDR");
    procedures.map(method).chain([oracle.usual_for(|_| true)]).collect()
}

fn method(procedure: Procedure) -> Method {
    use pi0::Method::{Bum, NullOnly, PatraSen};

    let about = format!("{}. {}", procedure.title(), procedure.guarantee());
    let method = Method::new(procedure.to_string(), about, move |sample, levels, _| {
        let p = sample.p_values();
        let answer = Answer::from_q_values(&procedure.adjust(&p)?.q.to_vec(), levels);
        let Procedure::Adaptive(estimator) = procedure else { return Ok(answer) };
        let estimate = estimator.estimate(&p)?;
        let interval = Some([estimate.lower.unwrap_or(0.0), estimate.upper]);
        Ok(Answer { pi0: Some(Pi0 { estimate: estimate.pi0, interval }), ..answer })
    });
    match procedure {
        Procedure::BH | Procedure::Storey => method.guaranteed().usual_for(|_| true),
        Procedure::Bky => method.guaranteed(),
        Procedure::Adaptive(NullOnly | Bum | PatraSen) => method.usual_for(|_| true),
        _ => method,
    }
}
