//! Parses an OBJ file, and reads it into the model with one part for each group.

use super::geometry::{Corner, Face, Geometry, Group, NO_SMOOTHING};
use super::material::Library;
use super::statements::{MaterialNames, Statement, number_words, split_keyword, statements};
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::handle::MaterialId;
use crate::import::budget::{Budget, WORKING_BYTES_PER_CORNER};
use crate::import::import::Import;
use crate::import::text::{self, excerpt, parse_float, parse_number, words};
use crate::model::{Binding, Model, PolygonStyle};
use foldhash::HashMap;
use glam::{Vec2, Vec3};

/// Decoded, a statement may take this many times its bytes, and continued lines are copied.
const WORKING_BYTES_PER_FILE_BYTE: usize = 4;
/// OBJ's name for the group of faces that name none.
const DEFAULT_GROUP: &str = "default";
/// The most numbers that are read from a statement: a position and a colour.
const MAX_NUMBERS: usize = 6;
/// How many characters of a bad keyword an error quotes.
const QUOTED_KEYWORD_CHARS: usize = 20;
/// The memory of a vertex, a UV or a normal in a list that grows by doubling, and then in the model's part.
const BYTES_PER_VECTOR: usize = 96;
/// The memory of a corner of a face, with its share of the triangles in the model.
const BYTES_PER_CORNER: usize = 96;
/// The memory of a group and of the part that it becomes, beside its name.
const BYTES_PER_GROUP: usize = 1024;
/// The memory of what is remembered about a damaged vertex.
const BYTES_PER_DAMAGE: usize = 384;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    add_groups(bytes, import)?;
    Ok(import.build())
}

pub(in crate::import) fn add_groups(bytes: &[u8], import: &mut Import) -> Result<()> {
    import.budget.bytes.check(bytes.len().saturating_mul(WORKING_BYTES_PER_FILE_BYTE))?;
    let Obj { mut geometry, library } = parse(bytes, import)?;

    let materials = library.add_used_materials(import)?;
    if geometry.groups.len() > 1 {
        geometry.smooth_across_groups();
    }
    for group in &geometry.groups {
        add_part(&geometry, group, &materials, import).at(format_args!("group {:?}", group.name))?;
    }
    Ok(())
}

fn add_part(geometry: &Geometry, group: &Group, materials: &[MaterialId], import: &mut Import) -> Result<()> {
    let Import { builder, budget, .. } = import;
    budget.bytes.check(group.corners.len().saturating_mul(WORKING_BYTES_PER_CORNER))?;
    let vertices = geometry.vertices_of(group);
    let mesh = geometry.polygon_mesh(group, &vertices);
    let styles: Vec<PolygonStyle> = group.faces.iter().map(|face| materials[face.material].into()).collect();

    let part = builder.add_part(&group.name);
    builder.set_file_numbers(part, vertices);
    builder.add_polygons_within(part, Binding::Static, &styles, mesh, &mut budget.bytes)
}

/// The contents of an OBJ file.
#[derive(Default)]
pub(super) struct Obj {
    pub geometry: Geometry,
    pub library: Library,
}

pub(super) fn parse(file: &[u8], import: &mut Import) -> Result<Obj> {
    let mut parser = Parser::default();
    let text = text::decode(file);
    let names = MaterialNames::new(file, &text);
    for statement in statements(&text) {
        parser.apply(&statement, &names, import).at(format_args!("line {}", statement.line))?;
    }
    parser.finish(import)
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
    /// What is wrong with some vertices, by their indices. It refuses the file only if a face uses one.
    damaged_vertices: HashMap<u32, Error>,
    /// The first statement that is left out for its damage, and how many are.
    first_damage: Option<Error>,
    damage_count: usize,
    /// How many points, lines, curves, surfaces and faces of under three corners are left out.
    skipped_elements: usize,
}

impl Parser {
    fn apply(&mut self, statement: &Statement, names: &MaterialNames, import: &mut Import) -> Result<()> {
        let (keyword, arguments) = split_keyword(&statement.text);
        if matches!(keyword, "v" | "vt" | "vn") {
            import.budget.bytes.spend(BYTES_PER_VECTOR)?;
        }
        match keyword {
            "v" => self.add_vertex(arguments, statement.line, &mut import.budget)?,
            "vt" => {
                let uv = self.vector_or_zero(Numbers::parse(arguments, 1), statement.line);
                // The file's v runs up, and the mesh's down.
                self.obj.geometry.uvs.push(Vec2::new(uv.x, 1.0 - uv.y));
            }
            "vn" => {
                let normal = self.vector_or_zero(Numbers::parse(arguments, 3), statement.line);
                self.obj.geometry.normals.push(normal);
            }
            "f" => self.add_face(arguments, &mut import.budget)?,
            "o" => self.start_object(arguments),
            "g" => self.start_group(arguments),
            "s" => self.smoothing_group = parse_smoothing_group(arguments),
            "usemtl" => {
                self.material =
                    self.obj.library.use_material(names.bytes_of(arguments, statement.line), import)?;
            }
            "mtllib" => self.obj.library.read_files(arguments, import)?,
            "p" | "l" | "curv" | "surf" => self.skipped_elements += 1,
            _ => check_unknown_keyword(keyword)?,
        }
        Ok(())
    }

    /// Warns of what was left out.
    fn finish(mut self, import: &mut Import) -> Result<Obj> {
        if self.obj.geometry.groups.is_empty() {
            return Err(self.first_damage.unwrap_or_else(|| Error::invalid("it has no faces")));
        }

        let mut warn = |message: String| import.builder.warn(WarningKind::Ignored, message);
        if let Some(first) = self.first_damage {
            warn(format!("{first}; {} damaged vertices, UVs or normals are left out", self.damage_count));
        }
        if self.skipped_elements > 0 {
            warn(format!("{} points, lines, curves or surfaces are left out", self.skipped_elements));
        }
        let dangling_count = self.obj.geometry.drop_dangling_indices();
        if dangling_count > 0 {
            warn(format!("{dangling_count} indices of UVs or normals that do not exist are left out"));
        }
        self.obj.geometry.linearize_colors();
        Ok(self.obj)
    }

    fn note_damage(&mut self, error: Error) {
        self.first_damage.get_or_insert(error);
        self.damage_count += 1;
    }

    /// The first three numbers, or zero if one is not finite: exporters write NaN for the normals and UVs of
    /// degenerate faces.
    fn vector_or_zero(&mut self, numbers: Result<Numbers>, line: usize) -> Vec3 {
        match numbers {
            Ok(numbers) if numbers.first_three().is_finite() => return numbers.first_three(),
            Ok(_) => {}
            Err(error) => self.note_damage(error.at(format_args!("line {line}"))),
        }
        Vec3::ZERO
    }

    fn add_vertex(&mut self, arguments: &str, line: usize, budget: &mut Budget) -> Result<()> {
        budget.vertices.spend(1)?;
        match parse_vertex(arguments).at(format_args!("line {line}")) {
            Ok(numbers) => {
                let color = Vec3::from_slice(&numbers.values[3..]);
                let has_color = numbers.count == MAX_NUMBERS && color.is_finite();
                self.obj.geometry.add_vertex(numbers.first_three(), has_color.then_some(color));
            }
            Err(error) => {
                budget.bytes.spend(BYTES_PER_DAMAGE)?;
                self.damaged_vertices.insert(self.obj.geometry.positions.len() as u32, error.clone());
                self.note_damage(error);
                self.obj.geometry.add_vertex(Vec3::ZERO, None);
            }
        }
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
        let corner_count = words(arguments).count();
        if corner_count < 3 {
            self.skipped_elements += 1;
            return Ok(());
        }
        budget.indices.spend_each(corner_count - 2, 3)?;
        budget.bytes.spend_each(corner_count, BYTES_PER_CORNER)?;

        let group = self.find_or_add_group(budget)?;
        let geometry = &mut self.obj.geometry;
        for word in words(arguments) {
            let corner = parse_corner(word, geometry)?;
            if let Some(error) = self.damaged_vertices.get(&corner.position) {
                return Err(error.clone().at(format_args!("vertex {}", corner.position + 1)));
            }
            geometry.groups[group].corners.push(corner);
        }

        let face = Face { corner_count, smoothing_group: self.smoothing_group, material: self.material };
        geometry.groups[group].faces.push(face);
        Ok(())
    }

    /// The index of the current group. A group is added with its first face, so none is empty.
    fn find_or_add_group(&mut self, budget: &mut Budget) -> Result<usize> {
        if let Some(&index) = self.group_indices.get(&self.group_name) {
            return Ok(index);
        }
        budget.objects.spend(1)?;
        budget.bytes.spend(BYTES_PER_GROUP + 3 * self.group_name.len())?;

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
    /// Damage to a later number, such as a colour, costs only that and those after it.
    fn parse(arguments: &str, required: usize) -> Result<Self> {
        let mut values = [0.0; MAX_NUMBERS];
        let mut count = 0;
        for word in number_words(arguments).take(MAX_NUMBERS) {
            values[count] = match parse_float(word) {
                Err(_) if count >= required.max(2) => break,
                number => number?,
            };
            count += 1;
        }
        ensure!(count >= required, "expected {required} numbers, and found {count}");
        Ok(Self { values, count })
    }

    fn first_three(&self) -> Vec3 {
        Vec3::from_slice(&self.values)
    }
}

fn parse_vertex(arguments: &str) -> Result<Numbers> {
    let numbers = Numbers::parse(arguments, 3)?;
    ensure!(numbers.first_three().is_finite(), "the vertex is not finite");
    Ok(numbers)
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
    let count = geometry.positions.len();
    let given: i64 = parse_number(fields.next().unwrap_or(""))?;
    let position = to_index(given, count);
    ensure!((position as usize) < count, "there is no vertex {given}: {count} have come so far");

    let uv = parse_optional_index(fields.next(), geometry.uvs.len());
    let normal = parse_optional_index(fields.next(), geometry.normals.len());
    Ok(Corner { position, uv, normal })
}

/// The index may lie past the `count` items so far, as one that is no number does. Cinema 4D writes 0 for none.
fn parse_optional_index(field: Option<&str>, count: usize) -> Option<u32> {
    match field? {
        "" | "0" => None,
        field => Some(field.parse().map_or(u32::MAX, |given| to_index(given, count))),
    }
}

/// An index from 0, or `u32::MAX` if it can be none. The file counts from 1, or back from the last of `count` items.
fn to_index(given: i64, count: usize) -> u32 {
    let index = if given < 0 { count as i64 + given } else { given - 1 };
    u32::try_from(index).unwrap_or(u32::MAX)
}

/// Unknown statements are skipped, but a keyword that is no word at all means that the file is damaged.
fn check_unknown_keyword(keyword: &str) -> Result<()> {
    let is_word = keyword.starts_with(|c: char| c.is_ascii_alphabetic())
        && keyword.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // A line of other scripts' spaces, or a comment after them, is no statement.
    let is_blank = keyword.is_empty() || keyword.starts_with('#');
    ensure!(is_word || is_blank, "{:?} is not an OBJ statement", excerpt(keyword, QUOTED_KEYWORD_CHARS));
    Ok(())
}
