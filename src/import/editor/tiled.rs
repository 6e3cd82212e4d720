//! Walks a Tiled map's file, and those that it names, into a [`Map`].

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::{DVec2, dvec2};

use super::element::{Element, with_root, within};
use super::files::{Files, checked_path, resolve};
use super::gids::{DataEncoding, Gid, read_gids, unsupported};
use super::layout::Layout;
use super::map::{Chunk, Extent, Layer, Map, Object, Stamp};
use super::marks::{LayerMark, Mark};
use super::shape::{PointCount, Shape};
use super::tileset::Tileset;
use super::{MAX_FILES, MAX_LAYERS, MAX_TILES, quoted, short_name};
use crate::Result;
use crate::error::ensure;
use crate::import::map_file::LayerKind;
use crate::import::text::{bad_data, excerpt};

const MAX_GROUP_DEPTH: usize = 32;
const LAYER_TAGS: [&str; 4] = ["layer", "objectgroup", "imagelayer", "group"];

type Tilesets = Vec<(u32, Rc<Tileset>)>;

/// What a layer inherits from the groups around it.
struct Inherited {
    path: String,
    depth: usize,
    visible: bool,
    mark: LayerMark,
    offset: DVec2,
}

struct Reader<'a> {
    files: Files<'a>,
    is_infinite: bool,
    /// The size of a layer that states none. An infinite map may have no such default.
    usual_size: Result<(u32, u32)>,
    external_tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Object>,
    /// The templates of collision shapes, which are read without their tiles.
    shape_templates: BTreeMap<String, Object>,
    tilesets: Tilesets,
    layers: Vec<Layer>,
    names: BTreeSet<String>,
    tile_count: u64,
    points: PointCount,
}

/// Reads a map, and lists the files that it names and that were not given.
pub(super) fn read(file: &[u8], files: &[(String, Vec<u8>)]) -> Result<(Map, Vec<String>)> {
    with_root(file, |root| {
        let layout = Layout::read(root)?;
        let size = if root.flag("infinite")? == Some(true) { None } else { Some(size_of(root)?) };
        let mut reader = Reader {
            files: Files::new(files),
            is_infinite: size.is_none(),
            usual_size: size_of(root),
            external_tilesets: BTreeMap::new(),
            templates: BTreeMap::new(),
            shape_templates: BTreeMap::new(),
            tilesets: Vec::new(),
            layers: Vec::new(),
            names: BTreeSet::new(),
            tile_count: 0,
            points: PointCount::default(),
        };
        reader.tilesets = reader.read_tilesets(&root.list(&["tileset"], "tilesets")?, "")?;
        let top = Inherited {
            path: String::new(),
            depth: 0,
            visible: true,
            mark: LayerMark::default(),
            offset: DVec2::ZERO,
        };
        reader.read_group(root, &top)?;
        let extent = size.map_or(Extent::Infinite, |(width, height)| {
            Extent::Fixed(dvec2(width.into(), height.into()))
        });
        let Reader { tilesets, layers, files, .. } = reader;
        Ok((Map { layout, extent, tilesets, layers, notes: Vec::new() }, files.missing))
    })
}

fn size_of(element: Element) -> Result<(u32, u32)> {
    Ok((element.whole("width", 1)?, element.whole("height", 1)?))
}

impl<'a> Reader<'a> {
    /// Reads the tilesets that the file at the path `from` lists.
    fn read_tilesets(&mut self, entries: &[Element], from: &str) -> Result<Tilesets> {
        let mut tilesets = Vec::new();
        for &entry in entries {
            let name = entry.text("source").or(entry.text("name")).unwrap_or_default();
            let place = format!("tileset {}", quoted(&name));
            let tileset = match entry.text("source") {
                Some(source) => self.external_tileset(resolve(from, checked_path(&source)?)),
                None => Tileset::read(entry, &mut |it| self.read_tile_shape(it, from)).map(Rc::new),
            };
            tilesets.push((within(&place, entry.whole("firstgid", 0))?, within(&place, tileset)?));
        }
        tilesets.sort_by_key(|(first, _)| *first);
        Ok(tilesets)
    }

    fn external_tileset(&mut self, path: String) -> Result<Rc<Tileset>> {
        if let Some(known) = self.external_tilesets.get(&path) {
            return Ok(known.clone());
        }
        let tileset = self
            .open(&path)?
            .map(|file| {
                with_root(file, |root| {
                    Tileset::read_external(root, &mut |it| self.read_tile_shape(it, &path))
                })
            })
            .transpose()?;
        Ok(self.external_tilesets.entry(path).or_insert(tileset.unwrap_or_default().into()).clone())
    }

    fn template(&mut self, path: String) -> Result<Object> {
        if let Some(known) = self.templates.get(&path) {
            return Ok(known.clone());
        }
        let object = self.open(&path)?.map(|file| {
            with_root(file, |root| {
                let object = object_of_template(root)?;
                let tilesets = self.read_tilesets(root.child("tileset").as_slice(), &path)?;
                read_object(object, &Object::default(), &tilesets)
            })
        });
        let object = within(format_args!("template {}", quoted(&path)), object.transpose())?;
        Ok(self.templates.entry(path).or_insert(object.unwrap_or_default()).clone())
    }

    /// Reads a collision shape of the tileset that is in the file at the path `from`.
    fn read_tile_shape(&mut self, element: Element, from: &str) -> Result<Object> {
        let template = template_path(element, from)?.map(|path| self.shape_template(path));
        let object = read_object(element, &template.transpose()?.unwrap_or_default(), &[])?;
        self.points.add(&object.shape)?;
        Ok(object)
    }

    /// A shape needs no tileset, and that of its template could lead back to the same shape.
    fn shape_template(&mut self, path: String) -> Result<Object> {
        if let Some(known) = self.shape_templates.get(&path) {
            return Ok(known.clone());
        }
        let object = self.open(&path)?.map(|file| {
            with_root(file, |root| read_object(object_of_template(root)?, &Object::default(), &[]))
        });
        let object = within(format_args!("template {}", quoted(&path)), object.transpose())?;
        Ok(self.shape_templates.entry(path).or_insert(object.unwrap_or_default()).clone())
    }

    fn read_group(&mut self, group: Element, outer: &Inherited) -> Result<()> {
        ensure!(
            outer.depth <= MAX_GROUP_DEPTH,
            LimitExceeded,
            "groups nest at most {MAX_GROUP_DEPTH} deep"
        );
        for element in group.list(&LAYER_TAGS, "layers")? {
            let path = self.unique_path(element, &outer.path)?;
            let place = format!("layer {}", quoted(&path));
            let inner = within(&place, outer.enter(element, path))?;
            match element.kind().as_str() {
                "group" => self.read_group(element, &inner)?,
                "imagelayer" => {}
                _ => within(&place, self.read_layer(element, inner))?,
            }
        }
        Ok(())
    }

    /// Makes a layer's path unique, since Tiled lets layers share a name or have none.
    fn unique_path(&mut self, layer: Element, group_path: &str) -> Result<String> {
        let count = self.names.len();
        ensure!(count < MAX_LAYERS, LimitExceeded, "a map has at most {MAX_LAYERS} layers");
        let name = short_name(&layer.text("name").unwrap_or_default());
        let name = if name.is_empty() { "Unnamed" } else { &name };
        let mut path =
            if group_path.is_empty() { name.into() } else { format!("{group_path}/{name}") };
        // The suffix is the layer's index among all the layers, which takes no search to find.
        while !self.names.insert(path.clone()) {
            path = format!("{path} ({})", count + 1);
        }
        Ok(path)
    }

    fn read_layer(&mut self, element: Element, own: Inherited) -> Result<()> {
        let (mut chunks, mut objects) = (Vec::new(), Vec::new());
        let kind = match element.kind().as_str() {
            "layer" | "tilelayer" => {
                chunks = self.read_chunks(element)?;
                LayerKind::Tiles
            }
            "objectgroup" => {
                for (index, object) in element.list(&["object"], "objects")?.into_iter().enumerate()
                {
                    let id = object.text("id").map_or((index + 1).to_string(), |id| excerpt(&id));
                    objects.push(within(format_args!("object {id}"), self.read_instance(object))?);
                }
                LayerKind::Objects
            }
            other => {
                return Err(unsupported(
                    "type",
                    other,
                    "tilelayer, objectgroup, imagelayer and group",
                ));
            }
        };
        let Inherited { path: name, visible, mark, offset, .. } = own;
        self.layers.push(Layer {
            name,
            kind,
            visible,
            mark,
            offset,
            tile_scale: 1.0,
            chunks,
            objects,
        });
        Ok(())
    }

    fn read_chunks(&mut self, layer: Element) -> Result<Vec<Chunk>> {
        let data = if matches!(layer, Element::Xml(_)) { layer.child("data") } else { Some(layer) };
        let data = data.ok_or_else(|| bad_data("it has no data"))?;
        let start = layer.pair("x", "y")?;
        let chunks = data.list(&["chunk"], "chunks")?;
        let packing = &DataEncoding::of(data);
        if chunks.is_empty() && (!self.is_infinite || holds_tiles(data)) {
            let has_size = layer.text("width").is_some();
            let size = if has_size { size_of(layer) } else { self.usual_size.clone() }?;
            return Ok(vec![self.read_chunk(data, packing, start, size)?]);
        }
        let read = |chunk: Element| {
            let at = chunk.pair("x", "y")?;
            let chunk =
                size_of(chunk).and_then(|size| self.read_chunk(chunk, packing, start + at, size));
            within(format_args!("the chunk at ({}, {})", at.x, at.y), chunk)
        };
        chunks.into_iter().map(read).collect()
    }

    fn read_chunk(
        &mut self,
        source: Element,
        packing: &DataEncoding,
        start: DVec2,
        (width, height): (u32, u32),
    ) -> Result<Chunk> {
        let count = u64::from(width) * u64::from(height);
        self.tile_count += count;
        ensure!(
            self.tile_count <= MAX_TILES,
            LimitExceeded,
            "a map's layers hold at most {MAX_TILES} tiles in all, and {width} x {height} more \
             is past that"
        );
        Ok(Chunk {
            start,
            width: width as usize,
            gids: read_gids(source, packing, count as usize)?,
        })
    }

    fn read_instance(&mut self, element: Element) -> Result<Object> {
        let template = template_path(element, "")?.map(|path| self.template(path)).transpose()?;
        let object = read_object(element, &template.unwrap_or_default(), &self.tilesets)?;
        self.points.add(&object.shape)?;
        Ok(object)
    }

    fn open(&mut self, path: &str) -> Result<Option<&'a [u8]>> {
        ensure!(
            self.external_tilesets.len() + self.templates.len() + self.shape_templates.len()
                < MAX_FILES,
            LimitExceeded,
            "a map names at most {MAX_FILES} tilesets and templates"
        );
        Ok(self.files.find(path))
    }
}

fn template_path(object: Element, from: &str) -> Result<Option<String>> {
    let path = object.text("template").filter(|path| !path.is_empty());
    path.map(|path| Ok(resolve(from, checked_path(&path)?))).transpose()
}

fn object_of_template(root: Element<'_>) -> Result<Element<'_>> {
    root.child("object").ok_or_else(|| bad_data("this is not a Tiled template"))
}

/// An empty layer of an infinite map has no chunks, and no tiles either.
fn holds_tiles(data: Element) -> bool {
    match data {
        Element::Xml(node) => {
            data.child("tile").is_some() || node.text().is_some_and(|text| !text.trim().is_empty())
        }
        Element::Json(_) => data.member("data").is_some(),
    }
}

impl Inherited {
    fn enter(&self, layer: Element, path: String) -> Result<Self> {
        Ok(Self {
            path,
            depth: self.depth + 1,
            visible: layer.flag("visible")?.unwrap_or(true) && self.visible,
            mark: self.mark.within_layer(layer)?,
            offset: self.offset + layer.pair("offsetx", "offsety")?,
        })
    }
}

fn read_object(
    element: Element,
    template: &Object,
    tilesets: &[(u32, Rc<Tileset>)],
) -> Result<Object> {
    let gid = element.text("gid").map(|text| Gid::parse(&text)).transpose()?;
    let own_stamp = gid.filter(|gid| gid.id() != 0).map(|gid| Stamp::new(gid, tilesets));
    let stamp = own_stamp.or_else(|| template.stamp.clone());
    let shape = Shape::read(element, &template.shape)?;
    Ok(Object { shape, stamp, mark: Mark::of(element)?.or(template.mark) })
}
