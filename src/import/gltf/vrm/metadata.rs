//! Credits and licence terms.

use crate::error::Result;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::model::Metadata;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// VRM 1.0's terms, with the values that hold where a file is silent.
const TERMS: [(&str, &str); 9] = [
    ("avatarPermission", "onlyAuthor"),
    ("allowExcessivelyViolentUsage", "false"),
    ("allowExcessivelySexualUsage", "false"),
    ("commercialUsage", "personalNonProfit"),
    ("allowPoliticalOrReligiousUsage", "false"),
    ("allowAntisocialOrHateUsage", "false"),
    ("creditNotation", "required"),
    ("allowRedistribution", "false"),
    ("modification", "prohibited"),
];

/// Terms that count only where a file has them.
const FURTHER_TERMS: [&str; 3] = ["otherLicenseUrl", "otherPermissionUrl", "thirdPartyLicenses"];

/// A key and a value of VRM 0.x, in its own spelling, and the term that they stand for. A Creative Commons licence says
/// the rest itself, so no term is made of one.
const LEGACY_TERMS: [[&str; 4]; 8] = [
    ["allowedUserName", "OnlyAuthor", "avatarPermission", "onlyAuthor"],
    ["allowedUserName", "ExplicitlyLicensedPerson", "avatarPermission", "onlySeparatelyLicensedPerson"],
    ["allowedUserName", "Everyone", "avatarPermission", "everyone"],
    ["violentUssageName", "Allow", "allowExcessivelyViolentUsage", "true"],
    ["sexualUssageName", "Allow", "allowExcessivelySexualUsage", "true"],
    ["commercialUssageName", "Allow", "commercialUsage", "personalProfit"],
    ["licenseName", "Redistribution_Prohibited", "allowRedistribution", "false"],
    ["licenseName", "Redistribution_Prohibited", "modification", "prohibited"],
];

/// This many of `TERMS`, from the first, have a counterpart in VRM 0.x.
const LEGACY_TERM_COUNT: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    name: String,
    version: String,
    authors: Vec<String>,
    copyright_information: String,
    contact_information: String,
    references: Vec<String>,
    license_url: String,
    thumbnail_image: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LegacyMeta {
    title: String,
    version: String,
    author: String,
    contact_information: String,
    reference: String,
    license_name: String,
    texture: Option<i64>,
}

impl Reader<'_, '_> {
    pub(super) fn add_metadata(&mut self, raw: &Value) -> Result<()> {
        let meta: Meta = deserialize(raw)?;
        let mut terms = further_terms(raw);
        for (key, default) in TERMS {
            terms.insert(key.into(), text_of(&raw[key]).unwrap_or_else(|| default.into()));
        }
        let metadata = Metadata {
            name: meta.name,
            version: meta.version,
            authors: meta.authors,
            copyright: meta.copyright_information,
            contact: meta.contact_information,
            references: meta.references,
            license: meta.license_url,
            terms,
            thumbnail: self.thumbnail(meta.thumbnail_image)?,
        };
        self.import.builder.asset().metadata = Some(Arc::new(metadata));
        Ok(())
    }

    pub(super) fn add_legacy_metadata(&mut self, raw: &Value) -> Result<()> {
        let meta: LegacyMeta = deserialize(raw)?;
        let mut terms = further_terms(raw);
        terms.extend(TERMS[..LEGACY_TERM_COUNT].iter().map(|&(key, default)| (key.into(), default.into())));
        for [old_key, old_value, key, value] in LEGACY_TERMS {
            if raw[old_key] == old_value {
                terms.insert(key.into(), value.into());
            }
        }

        let texture = meta.texture.and_then(|texture| usize::try_from(texture).ok());
        let image = texture.and_then(|texture| self.document.raw["textures"][texture]["source"].as_i64());
        let listed = |text: String| if text.is_empty() { Vec::new() } else { vec![text] };
        let metadata = Metadata {
            name: meta.title,
            version: meta.version,
            authors: listed(meta.author),
            copyright: String::new(),
            contact: meta.contact_information,
            references: listed(meta.reference),
            license: meta.license_name,
            terms,
            thumbnail: self.thumbnail(image)?,
        };
        self.import.builder.asset().metadata = Some(Arc::new(metadata));
        Ok(())
    }

    fn thumbnail(&mut self, image: Option<i64>) -> Result<Vec<u8>> {
        let Some(index) = image.and_then(|image| usize::try_from(image).ok()) else { return Ok(Vec::new()) };
        let bytes = self.image_bytes(index);
        Ok(self.or_left_out(bytes, format_args!("the thumbnail, images[{index}]"))?.unwrap_or_default())
    }
}

fn further_terms(raw: &Value) -> BTreeMap<String, String> {
    FURTHER_TERMS.iter().filter_map(|&key| Some((key.into(), text_of(&raw[key])?))).collect()
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Bool(is_allowed) => Some(is_allowed.to_string()),
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        _ => None,
    }
}
