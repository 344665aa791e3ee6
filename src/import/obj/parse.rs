//! Wavefront OBJ. The crates for it renumber vertices and report no lines, and both matter here.

use super::mtl::Library;
use crate::error::{At, ensure};
use crate::import::Import;
use crate::import::source::{number, statements, text};
use crate::mesh::polygon_normal;
use crate::{Binding, Error, PolygonMesh, PolygonStyle, Result, WarningKind};
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

/// A position, with a UV and a normal if it has them.
type Corner = (u32, Option<u32>, Option<u32>);

#[derive(Default)]
struct Group {
    name: String,
    corners: Vec<Corner>,
    /// Each face's corner count, smoothing group and material.
    faces: Vec<(usize, u32, usize)>,
}

#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    /// Empty unless some vertex has one.
    colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    groups: Vec<Group>,
    group_places: HashMap<String, usize>,
    library: Library,
    /// What the next face gets.
    object: String,
    group: String,
    smoothing: u32,
    material: usize,
    skipped: usize,
}

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<()> {
    // Parsed and indexed, a face takes about this many times its text.
    import.budget.bytes.spend(bytes.len(), 8)?;
    let mut obj = Obj::default();
    for (line, keyword, rest) in statements(&text(bytes)) {
        obj.statement(keyword, &rest, import).at(format_args!("line {line}"))?;
    }
    ensure!(!obj.groups.is_empty(), "it has no faces");
    if obj.skipped > 0 {
        import.builder.warn(
            WarningKind::Ignored,
            format_args!("{} points, lines, curves or surfaces are left out", obj.skipped),
        );
    }
    let materials = obj.library.materials(import)?;
    obj.smooth_across_groups();
    for group in &obj.groups {
        let styles: Vec<PolygonStyle> = group.faces.iter().map(|face| materials[face.2].into()).collect();
        let (part, (mesh, numbers)) = (import.builder.add_part(&group.name), obj.polygon_mesh(group));
        import.builder.set_file_numbers(part, numbers);
        import
            .builder
            .add_polygons(part, Binding::Static, &styles, mesh)
            .at(format_args!("group {:?}", group.name))?;
    }
    Ok(())
}

/// The numbers of a statement: at least `least` of them, and zeros after those given.
fn floats(rest: &str, least: usize) -> Result<([f32; 6], usize)> {
    let (mut values, mut count) = ([0.0f32; 6], 0);
    for (value, word) in values.iter_mut().zip(words(rest)) {
        (*value, count) = (number(word)?, count + 1);
    }
    ensure!(count >= least, "expected {least} numbers, and found {count}");
    Ok((values, count))
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').take(1).flat_map(str::split_whitespace)
}

/// Indices count from 1, or back from the end.
fn index(word: &str, count: usize, kind: &str) -> Result<u32> {
    let given: i64 = number(word)?;
    let index = if given < 0 { count as i64 + given } else { given - 1 };
    ensure!((0..count as i64).contains(&index), "there is no {kind} {given}: {count} have come so far");
    Ok(index as u32)
}

impl Obj {
    fn statement(&mut self, keyword: &str, rest: &str, import: &mut Import) -> Result<()> {
        // Exporters write NaN for the normals and UVs of degenerate faces.
        let shading = |least| {
            floats(rest, least).map(|(values, _)| {
                Some(Vec3::from_slice(&values)).filter(|v| v.is_finite()).unwrap_or_default()
            })
        };
        match keyword {
            "v" => {
                import.budget.vertices.spend(1, 1)?;
                let (values, count) = floats(rest, 3)?;
                ensure!(values.iter().all(|value| value.is_finite()), "the vertex is not finite");
                self.positions.push(Vec3::from_slice(&values));
                if count == 6 {
                    self.colors.resize(self.positions.len() - 1, Vec4::ONE);
                    self.colors.push(Vec3::from_slice(&values[3..]).max(Vec3::ZERO).powf(2.2).extend(1.0));
                }
            }
            "vt" => self.uvs.push(shading(1).map(|uv| Vec2::new(uv.x, 1.0 - uv.y))?),
            "vn" => self.normals.push(shading(3)?),
            "f" => self.face(rest, import)?,
            "o" => (self.object, self.group) = (rest.into(), rest.into()),
            "g" if self.object.is_empty() => self.group = rest.into(),
            "g" if rest == "default" || rest == self.object => self.group.clone_from(&self.object),
            "g" => self.group = format!("{}/{rest}", self.object),
            "s" => {
                self.smoothing =
                    words(rest).next().map_or(0, |word| word.parse().unwrap_or((word == "on").into()))
            }
            "usemtl" => self.material = self.library.number(rest),
            "mtllib" => self.library.read(rest, import)?,
            "p" | "l" | "curv" | "surf" => self.skipped += 1,
            _ => ensure_keyword(keyword)?,
        }
        Ok(())
    }

    fn face(&mut self, rest: &str, import: &mut Import) -> Result<()> {
        if !self.group_places.contains_key(&self.group) {
            import.budget.objects.spend(1, 1)?;
            self.group_places.insert(self.group.clone(), self.groups.len());
            self.groups.push(Group {
                name: if self.group.is_empty() { "default".into() } else { self.group.clone() },
                ..Group::default()
            });
        }
        let group = &mut self.groups[self.group_places[&self.group]];
        let first = group.corners.len();
        for word in words(rest) {
            let mut parts = word.split('/');
            let position = index(parts.next().unwrap_or(""), self.positions.len(), "vertex")?;
            let mut optional = |count, kind| {
                parts.next().filter(|part| !part.is_empty()).map(|part| index(part, count, kind)).transpose()
            };
            group.corners.push((
                position,
                optional(self.uvs.len(), "UV")?,
                optional(self.normals.len(), "normal")?,
            ));
        }
        let count = group.corners.len() - first;
        ensure!(count >= 3, "a face needs 3 corners, and this one has {count}");
        group.faces.push((count, self.smoothing, self.material));
        import.budget.indices.spend(count - 2, 3)
    }

    /// Gives smooth corners that have no normal one from the whole file, which no single group can.
    fn smooth_across_groups(&mut self) {
        let mut numbers = HashMap::default();
        let several = self.groups.len() > 1;
        for Group { corners, faces, .. } in self.groups.iter_mut().filter(|_| several) {
            let mut rest = &mut corners[..];
            for &(count, smoothing, _) in faces.iter() {
                let face = rest.split_off_mut(..count).unwrap_or_default();
                let normal = polygon_normal(&Vec::from_iter(
                    face.iter().map(|corner| self.positions[corner.0 as usize]),
                ));
                for corner in face.iter_mut().filter(|corner| smoothing != 0 && corner.2.is_none()) {
                    let number = *numbers.entry((corner.0, smoothing)).or_insert(self.normals.len());
                    self.normals.resize(self.normals.len().max(number + 1), Vec3::ZERO);
                    self.normals[number] += normal;
                    corner.2 = Some(number as u32);
                }
            }
        }
    }

    /// A file's only group keeps all the vertices under their numbers; one of several has those it uses.
    fn polygon_mesh(&self, group: &Group) -> (PolygonMesh, Vec<u32>) {
        let mut used: Vec<u32> = match self.groups.len() {
            1 => (0..self.positions.len() as u32).collect(),
            _ => group.corners.iter().map(|corner| corner.0).collect(),
        };
        used.sort_unstable();
        used.dedup();
        let mut mesh = PolygonMesh::new(used.iter().map(|&vertex| self.positions[vertex as usize]).collect());
        let vertices: Vec<u32> = group
            .corners
            .iter()
            .map(|corner| used.partition_point(|&vertex| vertex < corner.0) as u32)
            .collect();
        let mut rest = &vertices[..];
        for &(count, smoothing, _) in &group.faces {
            mesh.add_polygon(rest.split_off(..count).unwrap_or_default(), smoothing);
        }
        mesh.uvs[0] = column(&group.corners, Vec2::ZERO, |corner| Some(self.uvs[corner.1? as usize]));
        mesh.normals = column(&group.corners, Vec3::ZERO, |corner| Some(self.normals[corner.2? as usize]));
        mesh.colors = column(&group.corners, Vec4::ONE, |corner| self.colors.get(corner.0 as usize).copied());
        (mesh, used)
    }
}

/// A value for every corner, or none if no corner has one.
fn column<T: Copy>(corners: &[Corner], missing: T, value: impl Fn(&Corner) -> Option<T>) -> Vec<T> {
    let present = if corners.iter().any(|corner| value(corner).is_some()) { corners } else { &[] };
    present.iter().map(|corner| value(corner).unwrap_or(missing)).collect()
}

/// Unknown statements are skipped, but what is no statement at all means damage.
fn ensure_keyword(keyword: &str) -> Result<()> {
    let is_word = keyword.starts_with(|c: char| c.is_ascii_alphabetic())
        && keyword.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_word.then_some(()).ok_or_else(|| {
        Error::invalid(format_args!(
            "{:?} is not an OBJ statement",
            String::from_iter(keyword.chars().take(20))
        ))
    })
}
