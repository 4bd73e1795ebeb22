//! linfa's traits for every learner and model, written once.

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

/// Implements `Predict` for a model with the methods `columns()` and `means(ArrayView2)`.
macro_rules! linfa_predict {
    ($model:ty) => {
        const _: () = {
            use linfa::traits::PredictInplace;
            use ndarray::{Array1, ArrayBase, Ix2};

            impl<S: ndarray::Data<Elem = f64>> PredictInplace<ArrayBase<S, Ix2>, Array1<f64>>
                for $model
            {
                fn predict_inplace(&self, x: &ArrayBase<S, Ix2>, y: &mut Array1<f64>) {
                    let (found, fitted) = (x.ncols(), self.columns());
                    assert!(found == fitted, "x has {found} columns, but the model has {fitted}");
                    *y = self.means(x.view());
                }

                fn default_target(&self, x: &ArrayBase<S, Ix2>) -> Array1<f64> {
                    Array1::zeros(x.nrows())
                }
            }
        };
    };
}

pub(crate) use {linfa_fit, linfa_predict};
