//! Weighted regressions over one [`Loss`] layer. They know nothing of p-values.
//!
//! Each is a linfa estimator: the settings implement `Fit` and, for a warm start, `FitWith`, and the
//! fitted model implements `Predict`, which gives the mean of the response. Weights are frequencies:
//! a weight of two is the row twice. They come from the dataset, or in full precision from a
//! [`Weighted`] target.
//!
//! ```
//! use mt_learn::{Glm, Loss};
//! use linfa::prelude::*;
//! use ndarray::array;
//!
//! // One success in four trials at x = 0, and three in four at x = 1.
//! let data = Dataset::new(array![[0.0], [1.0]], array![0.25, 0.75]).with_weights(array![4., 4.]);
//! let model = Glm::new(Loss::Logistic).fit(&data)?;
//! assert!((model.coefficients()[0] - 9f64.ln()).abs() < 1e-6);
//! assert!((model.predict(&array![[0.5]])[0] - 0.5).abs() < 1e-6);
//! # Ok::<(), mt_learn::Error>(())
//! ```

/// Implements `Fit` and `FitWith` for settings with a method `train(&Data, Option<Model>)`.
macro_rules! linfa_fit {
    ($settings:ty => $model:ty) => {
        const _: () = {
            use linfa::DatasetBase;
            use linfa::traits::{Fit, FitWith};
            use ndarray::{ArrayBase, Ix2};
            use $crate::{Error, Targets, data::Data};

            impl<S: ndarray::Data<Elem = f64>, T: Targets> Fit<ArrayBase<S, Ix2>, T, Error>
                for $settings
            {
                type Object = $model;

                fn fit(&self, data: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<$model, Error> {
                    self.fit_with(None, data)
                }
            }

            impl<'a, S: ndarray::Data<Elem = f64>, T: Targets>
                FitWith<'a, ArrayBase<S, Ix2>, T, Error> for $settings
            {
                type ObjectIn = Option<$model>;
                type ObjectOut = $model;

                fn fit_with(
                    &self,
                    start: Option<$model>,
                    data: &'a DatasetBase<ArrayBase<S, Ix2>, T>,
                ) -> Result<$model, Error> {
                    self.train(&Data::from_dataset(data)?, start)
                }
            }
        };
    };
}

/// Implements `Predict` for a model with a method `means(ArrayView2)`.
macro_rules! linfa_predict {
    ($model:ty) => {
        const _: () = {
            use linfa::traits::PredictInplace;
            use ndarray::{Array1, ArrayBase, Ix2};

            impl<S: ndarray::Data<Elem = f64>> PredictInplace<ArrayBase<S, Ix2>, Array1<f64>>
                for $model
            {
                fn predict_inplace(&self, x: &ArrayBase<S, Ix2>, y: &mut Array1<f64>) {
                    *y = self.means(x.view());
                }

                fn default_target(&self, x: &ArrayBase<S, Ix2>) -> Array1<f64> {
                    Array1::zeros(x.nrows())
                }
            }
        };
    };
}

mod boost;
mod data;
mod elastic_net;
mod elementary;
mod error;
#[cfg(feature = "forest")]
mod forest;
mod gam;
mod glm;
mod linalg;
mod loss;
mod newton;

pub use boost::{Boost, FittedBoost};
pub use data::{Data, Targets, Weighted, resample};
pub use elastic_net::ElasticNet;
pub use error::Error;
#[cfg(feature = "forest")]
pub use forest::{FittedForest, Forest};
pub use gam::{FittedGam, Gam, Term};
pub use glm::{Glm, LinearModel};
pub use loss::Loss;
pub use newton::Stop;
