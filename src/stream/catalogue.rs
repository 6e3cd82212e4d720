//! The planner's checked list of objects and shared files. Other modules name a file by its index
//! in this list. The index of a removed object is given to the next file that is added.

use std::collections::HashMap;

use super::levels::{ObjectDetails, ObjectLevel, SharedFile, push_levels};
use super::pool::{Pool, Span};
use super::spatial::Sphere;
use crate::Result;
use crate::error::{ensure, refusal};

const MAX_FILES: usize = 2_000_000;
const MAX_LEVELS: usize = 4_000_000;
const MAX_NEEDS: usize = 64;
const MAX_LINKS: usize = 8_000_000;

/// Something in the level that can be downloaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneObject {
    /// The game's number for the object, unique in the level.
    pub id: u32,
    /// The object's column in the [`Importance`](super::Importance) table.
    pub kind: u32,
    /// The size of the object's file.
    pub bytes: f64,
    /// The object's x position, in world units.
    pub x: f64,
    /// The object's y position, in world units.
    pub y: f64,
}

impl SceneObject {
    pub(super) fn sphere(&self) -> Result<Sphere> {
        Sphere { x: self.x, y: self.y, z: None, radius: 0.0 }.check(self.id)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Object {
        kind: u32,
    },
    /// Shared files are also numbered among themselves, from 0.
    Shared {
        number: u32,
    },
    Vacant,
}

pub(super) struct File {
    pub id: u32,
    pub role: Role,
    pub cached_bytes: f64,
    pub is_required: bool,
    /// How many files were added before this one.
    pub serial: u64,
    pub levels: Span,
    needs: Span,
}

pub(super) struct Catalogue {
    pub files: Vec<File>,
    pub all_levels: Pool<ObjectLevel>,
    all_needs: Pool<u32>,
    /// For each entry of `all_needs`, the object's place among that file's users.
    user_places: Vec<u32>,
    /// The objects that need each shared file.
    users: Vec<Vec<u32>>,
    /// The uncached bytes of all files, leaving out shared files that no object needs.
    pub uncached_bytes: f64,
    by_id: HashMap<u32, u32>,
    vacancies: Vec<u32>,
    added_count: u64,
}

impl Catalogue {
    /// The objects take the first indices, in order.
    pub fn new(
        objects: &[SceneObject],
        details: &[(u32, ObjectDetails)],
        shared: &[SharedFile],
        kind_count: usize,
    ) -> Result<Self> {
        let count = objects.len() + shared.len();
        ensure!(count <= MAX_FILES, LimitExceeded, "at most {MAX_FILES} objects, got {count}");
        let mut catalogue = Self {
            files: Vec::with_capacity(count),
            all_levels: Pool::new(),
            all_needs: Pool::new(),
            user_places: Vec::new(),
            users: Vec::new(),
            uncached_bytes: 0.0,
            by_id: HashMap::with_capacity(count),
            vacancies: Vec::new(),
            added_count: 0,
        };
        let mut details_at = HashMap::with_capacity(details.len());
        for (at, (id, _)) in (0u32..).zip(details) {
            let is_new = details_at.insert(*id, at).is_none();
            ensure!(is_new, DuplicateId, "object {id} has details twice");
        }
        let plain = ObjectDetails::default();
        for object in objects {
            let own = details_at.get(&object.id).map_or(&plain, |&at| &details[at as usize].1);
            catalogue.add_object(object, own, kind_count)?;
        }
        for file in shared {
            catalogue.add_shared(file)?;
        }
        for (id, _) in details {
            catalogue.object_of(*id)?;
        }
        for (index, object) in objects.iter().enumerate() {
            if let Some(&at) = details_at.get(&object.id) {
                let needs = catalogue.find_needs(object.id, &details[at as usize].1.needs)?;
                catalogue.link(index, &needs);
            }
        }
        Ok(catalogue)
    }

    /// Adds an object that needs nothing until it is linked, and returns its index.
    pub fn add_object(
        &mut self,
        &SceneObject { id, kind, bytes, .. }: &SceneObject,
        details: &ObjectDetails,
        kind_count: usize,
    ) -> Result<usize> {
        ensure!(
            (kind as usize) < kind_count,
            UnknownId,
            "object {id}: kind must be below {kind_count}, got {kind}"
        );
        let index = self.add_file(id, bytes, details.cached_bytes, &details.levels)?;
        self.files[index].role = Role::Object { kind };
        self.files[index].is_required = details.required;
        self.uncached_bytes += self.uncached(index);
        Ok(index)
    }

    pub fn add_shared(&mut self, file: &SharedFile) -> Result<usize> {
        let index = self.add_file(file.id, file.bytes, file.cached_bytes, &file.levels)?;
        self.make_shared(index);
        Ok(index)
    }

    fn add_file(
        &mut self,
        id: u32,
        bytes: f64,
        cached_bytes: f64,
        coarser: &[ObjectLevel],
    ) -> Result<usize> {
        self.check_unused(id)?;
        let count = self.by_id.len() + 1;
        ensure!(count <= MAX_FILES, LimitExceeded, "at most {MAX_FILES} objects, got {count}");
        let mut levels = Vec::new();
        push_levels(id, bytes, cached_bytes, coarser, &mut levels)?;
        let level_count = self.all_levels.used_count + levels.len() - count;
        ensure!(level_count <= MAX_LEVELS, LimitExceeded, "at most {MAX_LEVELS} levels in all");
        let file = File {
            id,
            role: Role::Vacant,
            cached_bytes,
            is_required: false,
            serial: self.added_count,
            levels: self.all_levels.store(&levels),
            needs: Span::default(),
        };
        self.added_count += 1;
        let index = self.vacancies.pop().unwrap_or(self.files.len() as u32);
        match self.files.get_mut(index as usize) {
            Some(vacant) => *vacant = file,
            None => self.files.push(file),
        }
        self.by_id.insert(id, index);
        Ok(index as usize)
    }

    fn check_unused(&self, id: u32) -> Result<()> {
        ensure!(
            !self.by_id.contains_key(&id),
            DuplicateId,
            "two objects or shared files have the id {id}; give each its own"
        );
        Ok(())
    }

    /// The indices of the shared files with these ids, each once.
    pub fn find_needs(&self, id: u32, needs: &[u32]) -> Result<Vec<u32>> {
        ensure!(
            needs.len() <= MAX_NEEDS && self.all_needs.used_count + needs.len() <= MAX_LINKS,
            LimitExceeded,
            "object {id}: at most {MAX_NEEDS} needs, and {MAX_LINKS} in all"
        );
        let mut files = Vec::new();
        for need in needs {
            let file = self.by_id.get(need).filter(|&&file| self.kind_of(file as usize).is_none());
            ensure!(
                file.is_some(),
                UnknownId,
                "object {id} needs {need}, which is not the id of a shared file"
            );
            files.extend(file.filter(|file| !files.contains(*file)));
        }
        Ok(files)
    }

    pub fn link(&mut self, object: usize, needs: &[u32]) {
        if needs.is_empty() {
            return;
        }
        let span = self.all_needs.store(needs);
        self.files[object].needs = span;
        self.user_places.resize(self.all_needs.items.len(), 0);
        for (at, &need) in span.range().zip(needs) {
            let number = self.shared_number(need as usize);
            if self.users[number].is_empty() {
                self.uncached_bytes += self.uncached(need as usize);
            }
            self.user_places[at] = self.users[number].len() as u32;
            self.users[number].push(object as u32);
        }
    }

    /// Stops an object from counting as a user of any file, its own included.
    pub fn unlink(&mut self, object: usize) {
        self.uncached_bytes -= self.uncached(object);
        self.files[object].is_required = false;
        let span = std::mem::take(&mut self.files[object].needs);
        for at in span.range() {
            let (need, place) = (self.all_needs.items[at], self.user_places[at]);
            let number = self.shared_number(need as usize);
            self.users[number].swap_remove(place as usize);
            if let Some(&moved) = self.users[number].get(place as usize) {
                for link in self.files[moved as usize].needs.range() {
                    if self.all_needs.items[link] == need {
                        self.user_places[link] = place;
                    }
                }
            } else if place == 0 {
                self.uncached_bytes -= self.uncached(need as usize);
            }
        }
        if !span.range().is_empty() {
            self.all_needs.release(span);
        }
    }

    /// Removes an unlinked object.
    pub fn remove(&mut self, object: usize) {
        let file = &mut self.files[object];
        file.role = Role::Vacant;
        self.all_levels.release(file.levels);
        self.by_id.remove(&file.id);
        self.vacancies.push(object as u32);
    }

    /// Makes a new file, or an unlinked object's, a shared one.
    pub fn make_shared(&mut self, file: usize) {
        self.files[file].role = Role::Shared { number: self.users.len() as u32 };
        self.users.push(Vec::new());
    }

    /// Changes a file's id, and returns its index.
    pub fn rename(&mut self, id: u32, new_id: u32) -> Result<usize> {
        let file = self.index_of(id)?;
        self.check_unused(new_id)?;
        self.by_id.remove(&id);
        self.by_id.insert(new_id, file as u32);
        self.files[file].id = new_id;
        Ok(file)
    }

    /// A file's levels of detail. Level 0 has no bytes, and the last level is the whole file.
    pub fn levels(&self, file: usize) -> &[ObjectLevel] {
        &self.all_levels.items[self.files[file].levels.range()]
    }

    pub fn size_of(&self, file: usize) -> f64 {
        self.levels(file).last().map_or(0.0, |whole| whole.bytes)
    }

    fn uncached(&self, file: usize) -> f64 {
        self.size_of(file) - self.files[file].cached_bytes
    }

    /// The best level that lies within a prefix.
    pub fn level_within(&self, file: usize, bytes: f64) -> usize {
        self.levels(file)[1..].partition_point(|level| level.bytes <= bytes)
    }

    pub fn needs(&self, file: usize) -> &[u32] {
        &self.all_needs.items[self.files[file].needs.range()]
    }

    /// The files that an object needs, and then the object's own, in the order of fetching.
    pub fn bundle(&self, object: usize) -> impl Iterator<Item = usize> {
        self.needs(object).iter().map(|&file| file as usize).chain([object])
    }

    pub fn users(&self, file: usize) -> &[u32] {
        match self.files[file].role {
            Role::Shared { number } => &self.users[number as usize],
            _ => &[],
        }
    }

    /// The kind of an object, or `None` for any other file.
    pub fn kind_of(&self, file: usize) -> Option<u32> {
        match self.files[file].role {
            Role::Object { kind } => Some(kind),
            _ => None,
        }
    }

    /// The number of a file that is known to be shared.
    pub fn shared_number(&self, file: usize) -> usize {
        match self.files[file].role {
            Role::Shared { number } => number as usize,
            _ => 0,
        }
    }

    pub fn shared_count(&self) -> usize {
        self.users.len()
    }

    pub fn objects(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&file| self.kind_of(file).is_some())
    }

    pub fn index_of(&self, id: u32) -> Result<usize> {
        match self.by_id.get(&id) {
            Some(&index) => Ok(index as usize),
            None => Err(refusal!(UnknownId, "no object has the id {id}")),
        }
    }

    pub fn object_of(&self, id: u32) -> Result<usize> {
        let file = self.index_of(id)?;
        ensure!(self.kind_of(file).is_some(), UnknownId, "{id} is a shared file, not an object");
        Ok(file)
    }
}
