//! Parses the statements of an OBJ file.

use super::geometry::{Corner, Face, Geometry, Group, NO_SMOOTHING};
use super::mtl::Library;
use super::statements::{Statement, statements};
use crate::error::{At, Result, ensure};
use crate::import::budget::Budget;
use crate::import::context::Import;
use crate::import::text::{excerpt, parse_number, words};
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

/// OBJ's name for the group of faces that name none.
const DEFAULT_GROUP: &str = "default";

/// The most numbers that are read from a statement: a position and a colour.
const MAX_NUMBERS: usize = 6;

/// Vertex colours are stored for display, and this power makes them linear.
const COLOR_GAMMA: f32 = 2.2;

/// How many characters of a bad keyword an error quotes.
const QUOTED_KEYWORD_CHARS: usize = 20;

/// The contents of an OBJ file.
#[derive(Default)]
pub(super) struct Obj {
    pub geometry: Geometry,
    pub library: Library,
    /// How many points, lines, curves and surfaces were left out.
    pub skipped_elements: usize,
}

pub(super) fn parse(text: &str, import: &mut Import) -> Result<Obj> {
    let mut parser = Parser::default();
    for Statement { line, keyword, arguments } in statements(text) {
        parser.apply(keyword, &arguments, import).at(format_args!("line {line}"))?;
    }
    Ok(parser.obj)
}

/// The file so far, and the state that its next face takes on.
#[derive(Default)]
struct Parser {
    obj: Obj,
    /// The index in the geometry of each group that has a face, by name.
    group_indices: HashMap<String, usize>,
    object_name: String,
    group_name: String,
    smoothing_group: u32,
    material: usize,
}

impl Parser {
    fn apply(&mut self, keyword: &str, arguments: &str, import: &mut Import) -> Result<()> {
        match keyword {
            "v" => self.add_vertex(arguments, &mut import.budget)?,
            "vt" => self.obj.geometry.uvs.push(parse_uv(arguments)?),
            "vn" => self.obj.geometry.normals.push(parse_normal(arguments)?),
            "f" => self.add_face(arguments, &mut import.budget)?,
            "o" => self.start_object(arguments),
            "g" => self.start_group(arguments),
            "s" => self.smoothing_group = parse_smoothing_group(arguments),
            "usemtl" => self.material = self.obj.library.use_material(arguments),
            "mtllib" => self.obj.library.read_files(arguments, import)?,
            "p" | "l" | "curv" | "surf" => self.obj.skipped_elements += 1,
            _ => check_unknown_keyword(keyword)?,
        }
        Ok(())
    }

    fn add_vertex(&mut self, arguments: &str, budget: &mut Budget) -> Result<()> {
        budget.vertices.spend(1)?;
        let Numbers { values, count } = Numbers::parse(arguments, 3)?;
        ensure!(values.iter().all(|value| value.is_finite()), "the vertex is not finite");

        let [x, y, z, red, green, blue] = values;
        let geometry = &mut self.obj.geometry;
        let has_color = count == MAX_NUMBERS;
        if has_color {
            let linear = Vec3::new(red, green, blue).max(Vec3::ZERO).powf(COLOR_GAMMA);
            // Earlier vertices that have no colour are white.
            geometry.colors.resize(geometry.positions.len(), Vec4::ONE);
            geometry.colors.push(linear.extend(1.0));
        }
        geometry.positions.push(Vec3::new(x, y, z));
        Ok(())
    }

    fn start_object(&mut self, name: &str) {
        self.object_name = name.into();
        self.group_name = name.into();
    }

    /// A group is named `object/group` where it has a name of its own inside an object.
    fn start_group(&mut self, name: &str) {
        self.group_name = if self.object_name.is_empty() {
            name.into()
        } else if name == DEFAULT_GROUP || name == self.object_name {
            self.object_name.clone()
        } else {
            format!("{}/{name}", self.object_name)
        };
    }

    fn add_face(&mut self, arguments: &str, budget: &mut Budget) -> Result<()> {
        let group = self.find_or_add_group(budget)?;
        let geometry = &mut self.obj.geometry;

        let mut corner_count = 0;
        for word in words(arguments) {
            let corner = parse_corner(word, geometry)?;
            geometry.groups[group].corners.push(corner);
            corner_count += 1;
        }
        ensure!(corner_count >= 3, "a face needs 3 corners, and this one has {corner_count}");

        let face = Face { corner_count, smoothing_group: self.smoothing_group, material: self.material };
        geometry.groups[group].faces.push(face);

        let triangle_count = corner_count - 2;
        budget.indices.spend_each(triangle_count, 3)
    }

    /// The index of the current group. A group is added with its first face, so none is empty.
    fn find_or_add_group(&mut self, budget: &mut Budget) -> Result<usize> {
        if let Some(&index) = self.group_indices.get(&self.group_name) {
            return Ok(index);
        }
        budget.objects.spend(1)?;

        let groups = &mut self.obj.geometry.groups;
        let index = groups.len();
        let name = if self.group_name.is_empty() { DEFAULT_GROUP } else { &self.group_name };
        groups.push(Group { name: name.into(), corners: Vec::new(), faces: Vec::new() });
        self.group_indices.insert(self.group_name.clone(), index);
        Ok(index)
    }
}

/// The numbers of a statement.
struct Numbers {
    /// The first `count` are from the file, and the rest are zero.
    values: [f32; MAX_NUMBERS],
    count: usize,
}

impl Numbers {
    fn parse(arguments: &str, required: usize) -> Result<Self> {
        let mut values = [0.0; MAX_NUMBERS];
        let mut count = 0;
        for word in words(arguments).take(MAX_NUMBERS) {
            values[count] = parse_number(word)?;
            count += 1;
        }
        ensure!(count >= required, "expected {required} numbers, and found {count}");
        Ok(Self { values, count })
    }

    /// The first three numbers, or zero if one is not finite: exporters write NaN for the normals and UVs of
    /// degenerate faces.
    fn finite_vector(&self) -> Vec3 {
        let vector = Vec3::from_slice(&self.values);
        if vector.is_finite() { vector } else { Vec3::ZERO }
    }
}

fn parse_uv(arguments: &str) -> Result<Vec2> {
    let uv = Numbers::parse(arguments, 1)?.finite_vector();
    // The file's v runs up, and the mesh's down.
    Ok(Vec2::new(uv.x, 1.0 - uv.y))
}

fn parse_normal(arguments: &str) -> Result<Vec3> {
    Ok(Numbers::parse(arguments, 3)?.finite_vector())
}

fn parse_smoothing_group(arguments: &str) -> u32 {
    match words(arguments).next() {
        Some("on") => 1,
        Some(word) => word.parse().unwrap_or(NO_SMOOTHING),
        None => NO_SMOOTHING,
    }
}

/// Parses `position/uv/normal`, where the last two may be empty or missing.
fn parse_corner(word: &str, geometry: &Geometry) -> Result<Corner> {
    let mut fields = word.split('/');
    let position = parse_index(fields.next().unwrap_or(""), geometry.positions.len(), "vertex")?;
    let uv = parse_optional_index(fields.next(), geometry.uvs.len(), "UV")?;
    let normal = parse_optional_index(fields.next(), geometry.normals.len(), "normal")?;
    Ok(Corner { position, uv, normal })
}

fn parse_optional_index(field: Option<&str>, count: usize, kind: &str) -> Result<Option<u32>> {
    match field {
        None | Some("") => Ok(None),
        Some(field) => parse_index(field, count, kind).map(Some),
    }
}

/// An index from 0 into a list of `count` items. The file counts from 1, or back from the end.
fn parse_index(field: &str, count: usize, kind: &str) -> Result<u32> {
    let given: i64 = parse_number(field)?;
    let index = if given < 0 { count as i64 + given } else { given - 1 };
    ensure!((0..count as i64).contains(&index), "there is no {kind} {given}: {count} have come so far");
    Ok(index as u32)
}

/// Unknown statements are skipped, but a keyword that is no word at all means that the file is damaged.
fn check_unknown_keyword(keyword: &str) -> Result<()> {
    let is_word = keyword.starts_with(|c: char| c.is_ascii_alphabetic())
        && keyword.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    ensure!(is_word, "{:?} is not an OBJ statement", excerpt(keyword, QUOTED_KEYWORD_CHARS));
    Ok(())
}
