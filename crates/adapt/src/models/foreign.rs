//! Any linfa regressor as an M-step.

use std::marker::PhantomData;

use linfa::Dataset;
use linfa::traits::{Fit, Predict, PredictInplace};
use mt_learn::resample;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::regression::fitted;
use super::{Problem, Regression, Regressor};
use crate::RuleError;

impl Regression {
    /// Any linfa regressor, on [`Features::Ranks`](super::Features::Ranks).
    ///
    /// Many of them ignore a dataset's weights in silence. If a first fit is the same with and
    /// without weights, the regressor is given [resampled](resample) rows from then on.
    pub fn linfa<P, E>(settings: P) -> Self
    where
        P: Fit<Array2<f64>, Array1<f64>, E> + Clone + Send + 'static,
        P::Object: PredictInplace<Array2<f64>, Array1<f64>> + Send,
        E: std::error::Error + From<linfa::Error> + 'static,
    {
        let path = std::any::type_name::<P>().split('<').next().unwrap_or_default();
        Self::new(path.rsplit("::").next().unwrap_or(path), move || Linfa {
            settings: settings.clone(),
            model: None,
            heeds_weights: None,
            error: PhantomData,
        })
    }
}

struct Linfa<P, M, E> {
    settings: P,
    model: Option<M>,
    /// Unknown until a problem has unequal weights.
    heeds_weights: Option<bool>,
    error: PhantomData<fn() -> E>,
}

impl<P, M, E> Regressor for Linfa<P, M, E>
where
    P: Fit<Array2<f64>, Array1<f64>, E, Object = M> + Send,
    M: PredictInplace<Array2<f64>, Array1<f64>> + Send,
    E: std::error::Error + From<linfa::Error>,
{
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let Problem { x, y, weights, .. } = *problem;
        let fit = |data: &_| self.settings.fit(data).map_err(|error| error.to_string());
        let plain = || Dataset::new(x.to_owned(), Array1::from(y.to_vec()));
        let weighted = || plain().with_weights(weights.iter().map(|&w| w as f32).collect());
        if self.heeds_weights.is_none() && weights.iter().any(|&weight| weight != weights[0]) {
            let means = |model: M| model.predict(&x.to_owned());
            self.heeds_weights = Some(means(fit(&plain())?) != means(fit(&weighted())?));
        }
        self.model = Some(if self.heeds_weights == Some(false) {
            let rows = resample(weights);
            fit(&Dataset::new(
                x.select(Axis(0), &rows),
                ArrayView1::from(y).select(Axis(0), &rows),
            ))?
        } else {
            fit(&weighted())?
        });
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.model)?.predict(&x.to_owned()).to_vec())
    }
}
