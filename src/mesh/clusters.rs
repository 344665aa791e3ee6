//! Triangles grouped by bone, so that a ray can be tested against joint boxes first.

use super::indexed::Mesh;
use std::collections::BTreeMap;

/// Triangles of one section whose first corners have the same heaviest bone.
#[derive(Clone, Debug)]
pub(crate) struct TriangleCluster {
    pub section: usize,
    /// Every bone that moves the triangles, which lie within the merged boxes of these bones.
    pub bones: Vec<u32>,
    pub triangles: Vec<u32>,
}

/// Clusters a batch's mesh. `section_starts` has the first index of each section.
pub(super) fn cluster_by_bone(mesh: &Mesh, section_starts: &[usize]) -> Vec<TriangleCluster> {
    let mut clusters = BTreeMap::new();
    for (triangle, corners) in mesh.triangles().iter().enumerate() {
        let section = section_starts.partition_point(|&start| start <= 3 * triangle) - 1;
        let heaviest_bone = mesh.influences.bones_of(corners).next();

        let new_cluster = || TriangleCluster { section, bones: Vec::new(), triangles: Vec::new() };
        let cluster = clusters.entry((section, heaviest_bone)).or_insert_with(new_cluster);
        cluster.bones.extend(mesh.influences.bones_of(corners));
        cluster.triangles.push(triangle as u32);
    }

    for cluster in clusters.values_mut() {
        cluster.bones.sort_unstable();
        cluster.bones.dedup();
        cluster.bones.shrink_to_fit();
    }
    clusters.into_values().collect()
}
