//! The kinds of node that a config can name.

use serde::Serialize;

use super::modify_curve::ModifyCurve;
use super::{Build, CurveNode, NodeType};
use crate::settings::{SettingError, Table};
use crate::text;

/// The node types of one program. The default holds the built-in ones.
#[derive(Clone)]
pub struct Registry {
    pub(crate) curve_nodes: Shelf<dyn CurveNode>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { curve_nodes: Shelf::new("curve_node") };
        registry.add_curve_node::<ModifyCurve>();
        registry
    }
}

impl Registry {
    /// Makes `T` available to `[[performer.curve_node]]`, in place of any type of the same name.
    pub fn add_curve_node<T: NodeType + CurveNode>(&mut self) -> &mut Self {
        self.curve_nodes.add::<T>(|table, build| Ok(Box::new(T::build(table.rest()?, build)?)));
        self
    }

    pub(crate) fn descriptions(&self) -> impl Iterator<Item = &Description> {
        self.curve_nodes.entries.iter().map(|(description, _)| description)
    }
}

#[derive(Clone, Serialize)]
pub(crate) struct Description {
    #[serde(rename = "type")]
    pub name: &'static str,
    pub section: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub category: &'static str,
    pub settings: Vec<SettingDescription>,
}

#[derive(Clone, Serialize)]
pub(crate) struct SettingDescription {
    pub key: &'static str,
    pub description: &'static str,
}

type Maker<N> = fn(&Table<'_>, &mut Build<'_>) -> Result<Box<N>, SettingError>;

/// The types for one section of a config.
pub(crate) struct Shelf<N: ?Sized> {
    pub section: &'static str,
    entries: Vec<(Description, Maker<N>)>,
}

impl<N: ?Sized> Clone for Shelf<N> {
    fn clone(&self) -> Self {
        Self { section: self.section, entries: self.entries.clone() }
    }
}

impl<N: ?Sized> Shelf<N> {
    fn new(section: &'static str) -> Self {
        Self { section, entries: Vec::new() }
    }

    fn add<T: NodeType>(&mut self, make: Maker<N>) {
        let description = Description {
            name: T::NAME,
            section: self.section,
            title: T::TITLE,
            description: T::DESCRIPTION,
            category: T::CATEGORY,
            settings: T::SETTINGS.iter().map(|&(key, description)| SettingDescription { key, description }).collect(),
        };
        self.entries.retain(|(earlier, _)| earlier.name != T::NAME);
        self.entries.push((description, make));
    }

    /// Builds the node that a table describes, and gives its type's name.
    pub fn make(&self, table: &mut Table<'_>, build: &mut Build<'_>) -> Result<(&'static str, Box<N>), SettingError> {
        let name: String = table.required("type", &format!("\"{}\"", self.entries[0].0.name))?;
        let (description, make) = self.entries.iter().find(|(entry, _)| entry.name == name).ok_or_else(|| {
            SettingError::new("type", format!("unknown {} type `{name}`", self.section))
                .with_help(text::suggest(&name, self.entries.iter().map(|(entry, _)| entry.name)))
        })?;
        Ok((description.name, make(table, build)?))
    }
}
