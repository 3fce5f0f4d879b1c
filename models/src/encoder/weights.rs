use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::layout::LinearShape;
use super::{Embeddings, Layout};
use crate::Result;
use crate::kernels::Rows;
use crate::store::{TensorFile, TensorWriter};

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
    /// Reads a checkpoint as transformers saves it. `separator` is its tokenizer's.
    pub fn load(file: TensorFile, layout: Layout, separator: u32) -> Result<Self> {
        let linears = layout.linears.par_iter().map(|shape| Linear::load(&file, shape)).collect::<Result<_>>()?;
        let norms = Norm::load_all(&file, &layout)?;
        let embeddings = Arc::new(Embeddings::new(file, &layout.config, separator));
        Ok(Self { layout: Arc::new(layout), embeddings, linears, norms })
    }

    /// Writes a reader's checkpoint as transformers saves it.
    pub fn save_reader(&self, path: &Path) -> Result<()> {
        let (mut file, Self { layout, embeddings, .. }) = (TensorWriter::default(), self);
        file.note("format", "pt");
        for name in &embeddings.tables {
            let values = embeddings.checkpoint.floats(name, 0..embeddings.checkpoint.length(name)?)?;
            file.add(name, &[values.len() / embeddings.width, embeddings.width], &values);
        }
        for (index, (linear, shape)) in self.linears.iter().zip(&layout.linears).enumerate() {
            let names = if index == layout.span.0 { std::slice::from_ref(&shape.name) } else { &shape.parts };
            let outputs = shape.outputs / names.len().max(1);
            for ((name, matrix), bias) in
                names.iter().zip(linear.matrix.chunks(outputs * shape.inputs)).zip(linear.bias.chunks(outputs))
            {
                file.add(&format!("{name}.weight"), &[outputs, shape.inputs], matrix);
                file.add_flat(&format!("{name}.bias"), bias);
            }
        }
        Norm::save_all(&self.norms, layout, &mut file);
        file.save(path)
    }
}

impl Linear {
    fn load(file: &TensorFile, shape: &LinearShape) -> Result<Self> {
        let part = |kind: &str, width: usize| -> Result<Vec<f32>> {
            let length = shape.outputs / shape.parts.len().max(1) * width;
            let parts = shape.parts.iter().map(|name| format!("{name}.{kind}")).map(|name| {
                if shape.outputs == 1 && file.length(&name)? == 2 * length {
                    // Of two classes, "relevant" is the second.
                    let both = file.floats(&name, 0..2 * length)?;
                    return Ok(both[length..].iter().zip(&both).map(|(yes, no)| yes - no).collect());
                }
                file.all_floats(&name, length)
            });
            let mut values = parts.collect::<Result<Vec<_>>>()?.concat();
            values.resize(shape.outputs * width, 0.0);
            Ok(values)
        };
        Ok(Self { matrix: Rows::from_slice(&part("weight", shape.inputs)?, shape.inputs), bias: part("bias", 1)? })
    }
}

impl<L> Weights<L> {
    pub fn with_linears<M>(&self, linears: Vec<M>) -> Weights<M> {
        Weights { layout: self.layout.clone(), embeddings: self.embeddings.clone(), linears, norms: self.norms.clone() }
    }
}

impl Norm {
    pub fn load_all(file: &TensorFile, layout: &Layout) -> Result<Vec<Self>> {
        let load = |(name, width): &(String, usize)| {
            let [gain, bias] = ["weight", "bias"].map(|part| file.all_floats(&format!("{name}.{part}"), *width));
            Ok(Self { gain: gain?, bias: bias?, epsilon: layout.config.layer_norm_eps })
        };
        layout.norms.iter().map(load).collect()
    }

    pub fn save_all(norms: &[Self], layout: &Layout, file: &mut TensorWriter) {
        for (norm, (name, _)) in norms.iter().zip(&layout.norms) {
            file.add_flat(&format!("{name}.weight"), &norm.gain);
            file.add_flat(&format!("{name}.bias"), &norm.bias);
        }
    }
}
