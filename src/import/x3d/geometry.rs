//! A geometry node as a mesh, with the file's points in their order.

use super::faces::{Connectivity, Corner, Faces, primitive};
use super::tree::{Node, Tree};
use crate::bounds::Aabb;
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::import::budget::WORKING_BYTES_PER_CORNER;
use crate::import::import::Import;
use crate::import::textures::{FLIP_V, linear_from_display};
use crate::mesh::{Lists, Mesh, PolygonMesh, Topology, polygon_normal};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::f32::consts::PI;

/// The memory of a point while its mesh is made, and in its part.
const BYTES_PER_POINT: usize = 96;
const COLORS: AttributeFields =
    AttributeFields { node: "color", values: "color", indices: "colorIndex", per_vertex: "colorPerVertex" };
const UVS: AttributeFields =
    AttributeFields { node: "texCoord", values: "point", indices: "texCoordIndex", per_vertex: "" };
/// Where more faces meet, each is compared with their mean and not with every other, which keeps the work linear.
const MOST_COMPARED_FACES: usize = 64;
/// Keeps faces that meet at exactly the crease angle, or lie in one plane, from going either way by rounding.
const COSINE_TOLERANCE: f32 = 1e-6;

pub(super) enum Geometry {
    Polygons(PolygonMesh),
    LinesOrPoints(Mesh),
}

/// The names of the fields that give one attribute to a set's corners.
struct AttributeFields {
    /// The field that holds the node with the values.
    node: &'static str,
    /// That node's field.
    values: &'static str,
    indices: &'static str,
    /// The switch between a value for each corner and one for each face.
    per_vertex: &'static str,
}

const NORMALS: AttributeFields = AttributeFields {
    node: "normal",
    values: "vector",
    indices: "normalIndex",
    per_vertex: "normalPerVertex",
};

/// A set of faces, lines or points on its way to a mesh.
struct Set<'a> {
    tree: &'a Tree,
    node: &'a Node,
    faces: Faces,
    kept_points: Option<&'a [u32]>,
}

/// What a shape asks of its geometry.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub transform: &'a Affine3A,
    /// Gives UVs to a mesh that has none.
    pub is_textured: bool,
    /// The sorted points that become vertices, if not all do.
    pub kept_points: Option<&'a [u32]>,
}

impl Geometry {
    /// The node's mesh, or `None` if its kind is not read.
    pub fn read(tree: &Tree, node: &Node, wanted: Wanted, import: &mut Import) -> Result<Option<Self>> {
        let transform = wanted.transform;
        let mut geometry = if let Some(connectivity) = Connectivity::of(node) {
            read_set(tree, node, &connectivity, wanted, import)?
        } else if let Some(mesh) = primitive(node)? {
            reserve(mesh.positions.len(), mesh.faces.items.len(), import)?;
            Self::Polygons(mesh)
        } else {
            return Ok(None);
        };

        match &mut geometry {
            Self::Polygons(mesh) => {
                let is_mirrored = transform.matrix3.determinant() < 0.0;
                if is_mirrored == node.is_on("ccw")? {
                    mesh.reverse_polygons();
                }
                let for_normals = transform.matrix3.inverse().transpose();
                for normal in &mut mesh.normals {
                    *normal = (for_normals * *normal).normalize_or_zero();
                }
                transform_points(&mut mesh.positions, transform);
            }
            Self::LinesOrPoints(mesh) => transform_points(&mut mesh.positions, transform),
        }
        Ok(Some(geometry))
    }

    pub fn colors(&mut self) -> &mut Vec<Vec4> {
        match self {
            Self::Polygons(mesh) => &mut mesh.colors,
            Self::LinesOrPoints(mesh) => &mut mesh.colors,
        }
    }
}

fn transform_points(points: &mut [Vec3], transform: &Affine3A) {
    for point in points {
        *point = transform.transform_point3(*point);
    }
}

fn reserve(point_count: usize, corner_count: usize, import: &mut Import) -> Result<()> {
    let budget = &mut import.budget;
    budget.vertices.spend(point_count)?;
    budget.indices.spend(corner_count)?;
    budget.bytes.spend_each(point_count, BYTES_PER_POINT)?;
    budget.bytes.check(corner_count.saturating_mul(2 * WORKING_BYTES_PER_CORNER))
}

fn read_set(
    tree: &Tree,
    node: &Node,
    connectivity: &Connectivity,
    wanted: Wanted,
    import: &mut Import,
) -> Result<Geometry> {
    let coordinates = match tree.child(node, "coord") {
        Some(coord) => coord.numbers("point").at(coord.location())?,
        None => &[],
    };
    let (points, _) = coordinates.as_chunks();
    let Wanted { is_textured, kept_points, .. } = wanted;
    reserve(
        kept_points.map_or(points.len(), <[u32]>::len),
        connectivity.most_corners(node, points.len())?,
        import,
    )?;

    let position = |point: &[f64; 3]| Vec3::from(point.map(|number| number as f32));
    let positions: Vec<Vec3> = match kept_points {
        Some(kept) => kept.iter().map(|&index| position(&points[index as usize])).collect(),
        None => points.iter().map(position).collect(),
    };
    let set = Set { tree, node, faces: connectivity.faces(node, points.len())?, kept_points };
    if set.faces.topology != Topology::Triangles {
        return Ok(Geometry::LinesOrPoints(set.lines_or_points(positions, import)?));
    }

    let mut mesh = set.polygons(positions, import)?;
    if mesh.uvs[0].is_empty() && is_textured {
        mesh.uvs[0] = default_uvs(&mesh);
    }
    Ok(Geometry::Polygons(mesh))
}

impl Set<'_> {
    fn vertex_of(&self, corner: &Corner) -> u32 {
        self.kept_points
            .map_or(corner.point, |kept| kept.partition_point(|&point| point < corner.point) as u32)
    }

    fn polygons(&self, positions: Vec<Vec3>, import: &mut Import) -> Result<PolygonMesh> {
        let mut mesh = PolygonMesh::new(positions);
        for (_, face) in self.whole_faces() {
            let points: Vec<u32> = face.iter().map(|corner| self.vertex_of(corner)).collect();
            mesh.add_polygon(&points, 0);
        }
        let broken_count = self.faces.corners.len() - mesh.faces.len();
        if broken_count > 0 {
            let location = self.node.location();
            import.warn_ignored(format_args!(
                "{location}: {broken_count} faces with under three corners are left out"
            ));
        }

        mesh.colors = self.colors(import)?;
        mesh.uvs[0] = self
            .attribute(&UVS, import)?
            .into_iter()
            .map(|uv| FLIP_V.transform_point2(Vec2::from(uv)))
            .collect();
        mesh.normals = self.attribute(&NORMALS, import)?.into_iter().map(Vec3::from).collect();
        if mesh.normals.is_empty() {
            mesh.normals = self.generated_normals(&mesh)?;
        }
        Ok(mesh)
    }

    /// None for a mesh that is flat. Only a face set has a crease angle, and the others are smooth or flat throughout.
    fn generated_normals(&self, mesh: &PolygonMesh) -> Result<Vec<Vec3>> {
        let crease_angle = if self.node.kind == "IndexedFaceSet" {
            self.node.float("creaseAngle", 0.0)?
        } else if self.node.is_on(NORMALS.per_vertex)? {
            PI
        } else {
            0.0
        };
        if crease_angle <= 0.0 {
            return Ok(Vec::new());
        }

        let sign = if self.node.is_on("ccw")? { 1.0 } else { -1.0 };
        Ok(creased_normals(mesh, crease_angle).into_iter().map(|normal| normal * sign).collect())
    }

    /// A point has one colour, that of its last corner.
    fn lines_or_points(&self, positions: Vec<Vec3>, import: &mut Import) -> Result<Mesh> {
        let mut mesh = Mesh { positions, topology: self.faces.topology, ..Mesh::default() };
        for (_, run) in self.whole_faces() {
            for primitive in run.windows(mesh.topology.corners()) {
                mesh.indices.extend(primitive.iter().map(|corner| self.vertex_of(corner)));
            }
        }

        let corners = self.whole_faces().flat_map(|(_, run)| run);
        for (corner, color) in corners.zip(self.colors(import)?) {
            mesh.colors.resize(mesh.positions.len(), Vec4::ONE);
            mesh.colors[self.vertex_of(corner) as usize] = color;
        }
        Ok(mesh)
    }

    /// The faces that have enough corners, each with its number in the file.
    fn whole_faces(&self) -> impl Iterator<Item = (usize, &[Corner])> {
        self.faces.corners.iter().enumerate().filter(|(_, face)| face.len() >= self.faces.topology.corners())
    }

    fn colors(&self, import: &mut Import) -> Result<Vec<Vec4>> {
        let linear = |[red, green, blue, alpha]: [f32; 4]| {
            linear_from_display(Vec3::new(red, green, blue)).extend(alpha)
        };
        if self.tree.child(self.node, COLORS.node).is_some_and(|colors| colors.kind == "ColorRGBA") {
            return Ok(self.attribute(&COLORS, import)?.into_iter().map(linear).collect());
        }
        let opaque = |[red, green, blue]: [f32; 3]| linear([red, green, blue, 1.0]);
        Ok(self.attribute(&COLORS, import)?.into_iter().map(opaque).collect())
    }

    /// A value for each corner of the whole faces. There are none if the attribute is absent, or damaged.
    fn attribute<const N: usize>(
        &self,
        fields: &AttributeFields,
        import: &mut Import,
    ) -> Result<Vec<[f32; N]>> {
        let values = self.corner_values(fields).at(format_args!(
            "{}: {} is left out",
            self.node.location(),
            fields.node
        ));
        Ok(import.warn_on_error(WarningKind::Ignored, values)?.unwrap_or_default())
    }

    fn corner_values<const N: usize>(&self, fields: &AttributeFields) -> Result<Vec<[f32; N]>> {
        let Some(holder) = self.tree.child(self.node, fields.node) else { return Ok(Vec::new()) };
        // Of several sets of texture coordinates, the first is used.
        let holder = self.tree.child(holder, fields.node).unwrap_or(holder);
        let (values, _) = holder.numbers(fields.values)?.as_chunks::<N>();
        if values.is_empty() {
            return Ok(Vec::new());
        }
        let indices = self.node.numbers(fields.indices)?;
        let is_per_vertex = self.node.is_on(fields.per_vertex)?;

        let mut corner_values = Vec::new();
        for (number, face) in self.whole_faces() {
            for corner in face {
                let index = match (is_per_vertex, indices.is_empty()) {
                    (true, true) => Some(f64::from(corner.point)),
                    (true, false) => indices.get(corner.place as usize).copied(),
                    (false, true) => Some(number as f64),
                    (false, false) => indices.get(number).copied(),
                };
                let value = index.filter(|&index| index >= 0.0).and_then(|index| values.get(index as usize));
                let value =
                    value.ok_or_else(|| Error::invalid(format_args!("it has no value for face {number}")))?;
                let floats = value.map(|number| number as f32);
                ensure!(
                    floats.iter().all(|float| float.is_finite()),
                    "its value for face {number} is not finite"
                );
                corner_values.push(floats);
            }
        }
        Ok(corner_values)
    }
}

/// The specification lays a texture along the longest side of the mesh's box, and then along the second longest.
fn default_uvs(mesh: &PolygonMesh) -> Vec<Vec2> {
    let bounds = Aabb::from_points(mesh.positions.iter().copied());
    let size = bounds.max - bounds.min;
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));

    let uv_of = |&vertex: &u32| {
        let place = (mesh.positions[vertex as usize] - bounds.min) / size[axes[0]].max(f32::MIN_POSITIVE);
        FLIP_V.transform_point2(Vec2::new(place[axes[0]], place[axes[1]]))
    };
    mesh.faces.items.iter().map(uv_of).collect()
}

/// For each corner, the mean normal of the faces at its vertex that differ from its own by less than the angle.
fn creased_normals(mesh: &PolygonMesh, crease_angle: f32) -> Vec<Vec3> {
    let normal_of = |face: &[u32]| {
        let outline: Vec<Vec3> = face.iter().map(|&vertex| mesh.positions[vertex as usize]).collect();
        polygon_normal(&outline).normalize_or_zero()
    };
    let face_normals: Vec<Vec3> = mesh.faces.iter().map(normal_of).collect();

    let mut corners = Vec::with_capacity(mesh.faces.items.len());
    for (face, &normal) in mesh.faces.iter().zip(&face_normals) {
        corners.extend(face.iter().map(|&vertex| (vertex, normal)));
    }
    let around = Lists::group(mesh.positions.len(), corners.iter().copied());
    let means: Vec<Vec3> =
        around.iter().map(|normals| normals.iter().sum::<Vec3>().normalize_or_zero()).collect();

    let least_cosine = crease_angle.min(std::f32::consts::PI).cos() - COSINE_TOLERANCE;
    let smoothed = |&(vertex, own): &(u32, Vec3)| {
        let mut neighbours = around.get(vertex as usize);
        if neighbours.len() > MOST_COMPARED_FACES {
            neighbours = std::slice::from_ref(&means[vertex as usize]);
        }
        let sum: Vec3 = neighbours.iter().filter(|other| other.dot(own) >= least_cosine).sum();
        sum.normalize_or(own)
    };
    corners.iter().map(smoothed).collect()
}
