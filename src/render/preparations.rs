//! What warming up has left half done of the work that needs no GL.

use crate::model::{Model, Prepared};
use crate::pauses::{pause, resume};
use std::pin::Pin;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub(super) struct Preparations(Vec<Preparation>);

struct Preparation {
    model: Weak<Prepared>,
    /// It holds a clone of the model, and is `None` once it is done.
    work: Option<Pin<Box<dyn Future<Output = ()>>>>,
}

async fn prepare(model: Model) {
    model.make_levels_with_pauses().await;
    for (clip, _) in model.clips().iter() {
        pause().await;
        model.clip_bounds(clip);
        if let Some(fidelity) = model.fidelity() {
            fidelity.of_clip(&model.asset().skeleton, &model.asset().clips, clip);
        }
    }
}

impl Preparations {
    /// Works on a model's levels and on the bounds of its clips, up to the next pause. Returns whether all is done.
    pub fn resume(&mut self, model: &Model) -> bool {
        let known = self.0.iter().position(|known| known.model.as_ptr() == Arc::as_ptr(&model.prepared));
        let index = known.unwrap_or_else(|| {
            let work = Box::pin(prepare(model.clone()));
            self.0.push(Preparation { model: Arc::downgrade(&model.prepared), work: Some(work) });
            self.0.len() - 1
        });
        let work = &mut self.0[index].work;
        work.take_if(|work| resume(work.as_mut()).is_ready());
        work.is_none()
    }

    pub fn forget(&mut self, model: &Model) {
        self.0.retain(|known| known.model.as_ptr() != Arc::as_ptr(&model.prepared));
    }

    /// Lets go of the models that the host has dropped.
    pub fn release_orphans(&mut self) {
        self.0.retain(|known| known.model.strong_count() > usize::from(known.work.is_some()));
    }
}
