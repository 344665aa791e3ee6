//! Finds bones for a garment's vertices among its wearer's, so that clothes add nothing to a palette.
//!
//! Two bones on one joint differ only in the space that their vertices are in. A garment's vertices are therefore moved
//! into the space of the wearer's. Where the two were bound to other proportions, the garment gets bones of its own.

use crate::anim::Bone;
use crate::bounds::Aabb;
use crate::handle::JointId;
use crate::mesh::Batch;
use foldhash::HashMap;
use glam::Affine3A;
use std::collections::BTreeSet;

/// A bone is shared if that moves no vertex by more than this share of the batch's size.
const TOLERANCE: f32 = 5e-4;

/// This many of the wearer's bones on a joint are looked at, and this many spaces tried for a batch.
const MOST_CANDIDATES: usize = 16;

/// The bones of a dressed model.
pub(super) struct BoneSharer<'a> {
    bones: &'a mut Vec<Bone>,
    by_joint: HashMap<JointId, Vec<u32>>,
}

/// How a batch joins the wearer.
pub(super) struct Rebinding {
    /// What its vertices are transformed by.
    pub space: Affine3A,
    /// The new bone for each of the garment's that it uses.
    pub bones: HashMap<u32, u32>,
}

impl<'a> BoneSharer<'a> {
    pub fn new(bones: &'a mut Vec<Bone>) -> Self {
        let mut by_joint = HashMap::<JointId, Vec<u32>>::default();
        for (bone, index) in bones.iter().zip(0..) {
            by_joint.entry(bone.joint).or_default().push(index);
        }
        Self { bones, by_joint }
    }

    /// `wanted` has each of the garment's bones as it would be on the wearer's skeleton.
    pub fn rebind(&mut self, batch: &Batch, wanted: &[Bone]) -> Rebinding {
        let used: BTreeSet<u32> =
            batch.mesh.influences.lists.items.iter().map(|influence| influence.bone).collect();
        let wanted = || used.iter().map(|&index| &wanted[index as usize]);
        let bounds = Aabb::from_points(batch.positions().iter().copied());

        let spaces = wanted().flat_map(|bone| self.spaces_for(bone)).map(|(_, space)| space);
        let usable = spaces.filter(|space| space.matrix3.determinant() > 0.0 && space.inverse().is_finite());
        let shared_count =
            |space: &Affine3A| wanted().filter_map(|bone| self.shared_bone(bone, space, &bounds)).count();
        let space = usable.take(MOST_CANDIDATES).max_by_key(shared_count).unwrap_or_default();

        let mut bones = HashMap::default();
        for (&old, bone) in used.iter().zip(wanted()) {
            let own = Bone { joint: bone.joint, inverse_bind: bone.inverse_bind * space.inverse() };
            let new = self.shared_bone(bone, &space, &bounds).unwrap_or_else(|| self.add(own));
            bones.insert(old, new);
        }
        Rebinding { space, bones }
    }

    /// The latest bones on a wanted one's joint, each with the transform that vertices need in order to use it.
    fn spaces_for(&self, wanted: &Bone) -> impl Iterator<Item = (u32, Affine3A)> {
        let on_joint = self.by_joint.get(&wanted.joint).into_iter().flatten().rev().take(MOST_CANDIDATES);
        on_joint
            .map(|&index| (index, self.bones[index as usize].inverse_bind.inverse() * wanted.inverse_bind))
    }

    /// A bone that does what `wanted` does to the vertices within `bounds`, once they are in `space`.
    fn shared_bone(&self, wanted: &Bone, space: &Affine3A, bounds: &Aabb) -> Option<u32> {
        let tolerance = TOLERANCE * bounds.transformed(space).diagonal();
        let is_near = |needed: &Affine3A| {
            bounds.corners().iter().all(|&corner| {
                needed.transform_point3(corner).distance(space.transform_point3(corner)) <= tolerance
            })
        };
        self.spaces_for(wanted).find(|(_, needed)| is_near(needed)).map(|(index, _)| index)
    }

    fn add(&mut self, bone: Bone) -> u32 {
        let index = self.bones.len() as u32;
        self.bones.push(bone);
        self.by_joint.entry(bone.joint).or_default().push(index);
        index
    }
}
