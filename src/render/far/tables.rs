//! The tables that one renderer has baked, rig by rig, within its budget of memory.

use crate::error::Result;
use crate::gl::{Gl, TEXEL_ROW, Texel, TextureObject};
use crate::handle::ClipId;
use crate::model::{Model, PreparedRig};
use crate::pose::{BlendErrors, BlendedClip, ClipTable};
use crate::spare_memory::is_gone;
use foldhash::HashMap;
use std::sync::{Arc, Weak};

/// A frame bakes or measures at most this many things, so that a crowd of many clips causes no long hitch. The
/// instances that must wait are posed meanwhile.
const PREPARATIONS_IN_A_FRAME: usize = 8;

/// One clip takes at most the budget divided by this.
const CLIP_SHARE_DIVISOR: usize = 4;

/// Records hold texel offsets as floats, which count exactly up to here.
const MOST_TEXELS: usize = 1 << f32::MANTISSA_DIGITS;

pub(crate) struct AnimationTables {
    /// By the address of the models' rig, which the weak reference keeps from being used again.
    models: HashMap<usize, ModelTables>,
    budget: usize,
    /// The size of all the models' tables.
    bytes: usize,
    /// Whether any have been freed since the clips that were refused were last given another try.
    has_room_again: bool,
    /// The most that one model's texture holds.
    most_texels: usize,
    /// How many more things this frame may bake or measure.
    allowance: usize,
}

pub(crate) struct ModelTables {
    rig: Weak<PreparedRig>,
    clips: Vec<TableState>,
    /// By the first clip and the second.
    blends: HashMap<[ClipId; 2], BlendErrors>,
    /// The texels of the slots of each reduction, and then of the tables.
    texel_count: usize,
    texture: Option<TextureObject>,
    is_texture_outdated: bool,
    bytes: usize,
}

pub(crate) enum TableState {
    Untried,
    /// The clip does not fit the budget, or cannot be played from a table.
    Refused,
    Baked(PlacedTable),
}

pub(crate) struct PlacedTable {
    pub table: ClipTable,
    pub first_texel: usize,
}

impl AnimationTables {
    pub fn new(gl: &Gl, budget: usize) -> Self {
        let most_texels = (gl.capabilities.texture_size * TEXEL_ROW).min(MOST_TEXELS);
        Self {
            models: HashMap::default(),
            budget,
            bytes: 0,
            has_room_again: false,
            most_texels,
            allowance: PREPARATIONS_IN_A_FRAME,
        }
    }

    /// Frees the tables of models that the host has dropped.
    pub fn begin_frame(&mut self, gl: &Gl) {
        self.allowance = PREPARATIONS_IN_A_FRAME;
        self.release(gl, is_gone);
        if self.has_room_again {
            self.retry_refused_clips();
        }
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<PreparedRig>) -> bool) {
        let released: Vec<_> = self.models.extract_if(|_, tables| unwanted(&tables.rig)).collect();
        for (_, tables) in released {
            self.free(gl, tables);
        }
    }

    pub fn release_model(&mut self, gl: &Gl, model: &Model) {
        if let Some(tables) = self.models.remove(&rig_address(model)) {
            self.free(gl, tables);
        }
    }

    fn free(&mut self, gl: &Gl, tables: ModelTables) {
        self.bytes -= tables.bytes;
        self.has_room_again |= tables.bytes > 0;
        if let Some(texture) = tables.texture {
            gl.delete_texture(texture);
        }
    }

    fn retry_refused_clips(&mut self) {
        self.has_room_again = false;
        for state in self.models.values_mut().flat_map(|tables| &mut tables.clips) {
            if let TableState::Refused = state {
                *state = TableState::Untried;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether this frame may still bake or measure anything.
    #[inline]
    pub fn may_prepare(&self) -> bool {
        self.allowance > 0
    }

    #[inline]
    pub fn of(&self, model: &Model) -> Option<&ModelTables> {
        self.models.get(&rig_address(model))
    }

    fn of_mut(&mut self, model: &Model) -> &mut ModelTables {
        self.models.entry(rig_address(model)).or_insert_with(|| ModelTables {
            rig: Arc::downgrade(&model.prepared.rig),
            clips: model.clips().iter().map(|_| TableState::Untried).collect(),
            blends: HashMap::default(),
            texel_count: slots_texel(model, model.reductions().len()),
            texture: None,
            is_texture_outdated: true,
            bytes: 0,
        })
    }

    /// Bakes what one or two clips need to be played from tables, as far as this frame's allowance goes.
    pub fn prepare(&mut self, model: &Model, clips: &[ClipId]) {
        for &clip in clips {
            if self.may_prepare() && matches!(self.of_mut(model).clips[clip.index()], TableState::Untried) {
                self.allowance -= 1;
                self.bake(model, clip);
            }
        }
        if let &[first, second] = clips
            && self.may_prepare()
        {
            self.measure_blend(model, first, second);
        }
    }

    /// Bakes every clip that the budget has room for, whatever this frame's allowance.
    pub fn bake_all(&mut self, model: &Model) {
        for (clip, _) in model.clips().iter() {
            if matches!(self.of_mut(model).clips[clip.index()], TableState::Untried) {
                self.bake(model, clip);
            }
        }
    }

    fn bake(&mut self, model: &Model, clip: ClipId) {
        let free_bytes = self.budget.saturating_sub(self.bytes()).min(self.budget / CLIP_SHARE_DIVISOR);
        let most_texels = self.most_texels;
        let tables = self.of_mut(model);
        let most_bytes = free_bytes.min(most_texels.saturating_sub(tables.texel_count) * size_of::<Texel>());

        let Some(table) = ClipTable::bake(&model.rig(), clip, model.bounds().diagonal(), most_bytes) else {
            tables.clips[clip.index()] = TableState::Refused;
            return;
        };
        let first_texel = tables.texel_count;
        tables.texel_count += table.palettes().as_flattened().len();
        let table_bytes = table.bytes();
        tables.bytes += table_bytes;
        tables.is_texture_outdated = true;
        tables.clips[clip.index()] = TableState::Baked(PlacedTable { table, first_texel });
        self.bytes += table_bytes;
    }

    fn measure_blend(&mut self, model: &Model, first: ClipId, second: ClipId) {
        let has_room = self.has_room_for_blend();
        let tables = self.of_mut(model);
        let side = |clip: ClipId| Some(BlendedClip { clip, table: &tables.table(clip)?.table });
        if let Some((first_side, second_side)) = side(first).zip(side(second))
            && has_room
            && tables.blend(first, second).is_none()
        {
            let errors = BlendErrors::measure(&model.rig(), first_side, second_side);
            tables.blends.insert([first, second], errors);
            tables.bytes += BlendErrors::BYTES;
            self.bytes += BlendErrors::BYTES;
            self.allowance -= 1;
        }
    }

    pub fn has_room_for_blend(&self) -> bool {
        self.bytes() + BlendErrors::BYTES <= self.budget
    }

    /// A model's texture, made anew if it lacks any table.
    pub fn texture(&mut self, gl: &Gl, model: &Model) -> Result<TextureObject> {
        let tables = self.of_mut(model);
        if let Some(texture) = tables.texture.filter(|_| !tables.is_texture_outdated) {
            return Ok(texture);
        }
        let texture = gl.float_texture(tables.texels(model))?;
        if let Some(old) = tables.texture.replace(texture) {
            gl.delete_texture(old);
        }
        tables.is_texture_outdated = false;
        Ok(texture)
    }
}

impl ModelTables {
    #[inline]
    pub fn state(&self, clip: ClipId) -> &TableState {
        &self.clips[clip.index()]
    }

    #[inline]
    pub fn table(&self, clip: ClipId) -> Option<&PlacedTable> {
        if let TableState::Baked(placed) = self.state(clip) { Some(placed) } else { None }
    }

    #[inline]
    pub fn blend(&self, first: ClipId, second: ClipId) -> Option<&BlendErrors> {
        self.blends.get(&[first, second])
    }

    fn texels(&self, model: &Model) -> Vec<Texel> {
        let mut texels = vec![Texel::default(); self.texel_count];
        for (index, reduction) in model.reductions().iter().enumerate() {
            let numbers = texels[slots_texel(model, index)..].as_flattened_mut();
            for (number, &slot) in numbers.iter_mut().zip(&reduction.slots) {
                *number = slot as f32;
            }
        }
        for placed in model.clips().iter().filter_map(|(clip, _)| self.table(clip)) {
            let rows = placed.table.palettes().as_flattened();
            texels[placed.first_texel..][..rows.len()].copy_from_slice(rows);
        }
        texels
    }
}

#[inline]
fn rig_address(model: &Model) -> usize {
    Arc::as_ptr(&model.prepared.rig) as usize
}

/// Where in a model's texture the slots of one of its reductions begin. A texel holds four.
pub(crate) fn slots_texel(model: &Model, reduction: usize) -> usize {
    reduction * model.asset().bones.len().div_ceil(4)
}
