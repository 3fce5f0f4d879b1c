use std::path::Path;
use std::sync::Arc;

use super::{Config, Embeddings, Layout};
use crate::Result;
use crate::kernels::Rows;
use crate::store::TensorFile;

/// The encoder's weights, in the order of its layout, with linear maps in the form `L`.
#[derive(Clone)]
pub struct Weights<L = Linear> {
    pub layout: Arc<Layout>,
    pub embeddings: Arc<Embeddings>,
    pub linears: Vec<L>,
    pub norms: Vec<Norm>,
}

#[derive(Clone)]
pub struct Linear {
    /// A row for each output.
    pub matrix: Rows,
    pub bias: Vec<f32>,
}

#[derive(Clone)]
pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl Weights {
    /// Reads a checkpoint as transformers saves it.
    pub fn load(checkpoint: &Path, config: Config) -> Result<Self> {
        let (file, layout) = (TensorFile::open(checkpoint)?, Layout::new(config));
        let linears = layout.linears.iter().map(|shape| {
            let mut linear =
                Linear { matrix: Rows::zeros(shape.outputs, shape.inputs), bias: vec![0.0; shape.outputs] };
            for (index, name) in shape.parts.iter().enumerate() {
                let outputs = shape.outputs / shape.parts.len();
                let size = outputs * shape.inputs;
                linear.matrix[index * size..][..size].copy_from_slice(&file.whole(&format!("{name}.weight"), size)?);
                linear.bias[index * outputs..][..outputs]
                    .copy_from_slice(&file.whole(&format!("{name}.bias"), outputs)?);
            }
            Ok(linear)
        });
        let (linears, norms) = (linears.collect::<Result<_>>()?, Norm::load_all(&file, &layout)?);
        let embeddings = Arc::new(Embeddings::new(file, &layout.config));
        Ok(Self { layout: Arc::new(layout), embeddings, linears, norms })
    }
}

impl<L> Weights<L> {
    pub fn with_linears<M>(&self, linears: Vec<M>) -> Weights<M> {
        Weights { layout: self.layout.clone(), embeddings: self.embeddings.clone(), linears, norms: self.norms.clone() }
    }
}

impl Norm {
    pub fn load_all(file: &TensorFile, layout: &Layout) -> Result<Vec<Self>> {
        let (width, epsilon) = (layout.config.hidden_size, layout.config.layer_norm_eps);
        let load = |name| {
            let (gain, bias) = (format!("{name}.weight"), format!("{name}.bias"));
            Ok(Self { gain: file.whole(&gain, width)?, bias: file.whole(&bias, width)?, epsilon })
        };
        layout.norms.iter().map(load).collect()
    }
}
