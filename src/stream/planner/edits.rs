//! Changes to a planner's catalogue while the level is played.

use super::StreamPlanner;
use crate::Result;
use crate::error::{Shown, ensure};
use crate::stream::catalogue::SceneObject;
use crate::stream::levels::{ObjectDetails, SharedFile};
use crate::stream::spatial::Sphere;
use crate::stream::steps::check_shared_count;

impl StreamPlanner {
    /// Adds an object. The id may be one that was removed.
    ///
    /// # Errors
    /// As for [`with_details`](Self::with_details). The planner is then unchanged.
    pub fn add(&mut self, object: SceneObject, details: &ObjectDetails) -> Result<()> {
        let sphere = object.sphere()?;
        let needs = self.catalogue.find_needs(object.id, &details.needs)?;
        let file = self.catalogue.add_object(&object, details, self.importance.kind_count())?;
        self.catalogue.link(file, &needs);
        self.ledger.add(&self.catalogue, file);
        self.ledger.link(&self.catalogue, file);
        self.index.insert(file, sphere);
        if let Some(live) = &mut self.live {
            live.forecast.add(file);
            for &need in &needs {
                if !self.ledger.files[need as usize].is_excluded {
                    live.forecast.readmit(need as usize);
                }
            }
            live.note_change(&self.catalogue, file);
        }
        if needs.iter().any(|&need| self.ledger.files[need as usize].is_excluded) {
            self.exclude(object.id)?;
        }
        Ok(())
    }

    /// Adds a file that objects may need.
    ///
    /// # Errors
    /// If the id is taken, or a size is out of range.
    pub fn add_shared(&mut self, shared: &SharedFile) -> Result<()> {
        check_shared_count(self.catalogue.shared_count() + 1, &self.importance)?;
        let file = self.catalogue.add_shared(shared)?;
        self.ledger.add(&self.catalogue, file);
        if let Some(live) = &mut self.live {
            live.forecast.add(file);
        }
        Ok(())
    }

    /// Adds a column to the importance table, with a weight for each activity, and returns its
    /// number.
    ///
    /// # Errors
    /// If a weight is missing or out of range.
    pub fn add_kind(&mut self, weights: &[f64]) -> Result<u32> {
        self.importance = self.importance.with_kind(weights)?;
        // A greater weight changes the scale of every priority.
        if let Some(live) = &mut self.live {
            live.invalidate();
        }
        Ok(self.importance.kind_count() as u32 - 1)
    }

    /// Where an object is. It starts with no `z` and a radius of 0.
    ///
    /// # Errors
    /// If no object has this id.
    pub fn sphere(&self, id: u32) -> Result<Sphere> {
        Ok(self.index.get(self.catalogue.object_of(id)?))
    }

    /// Moves or resizes an object, in constant time.
    ///
    /// # Errors
    /// If no object has this id, or a number is not finite.
    pub fn move_to(&mut self, id: u32, sphere: Sphere) -> Result<()> {
        let (object, sphere) = (self.catalogue.object_of(id)?, sphere.check(id)?);
        self.index.remove(object);
        self.index.insert(object, sphere);
        Ok(())
    }

    /// Removes an object, and frees the bytes that were reserved for it. What it cost and earned
    /// still counts, so first [`cancel`](Self::cancel) what is under way. Shared files stay.
    ///
    /// # Errors
    /// If no object has this id.
    pub fn remove(&mut self, id: u32) -> Result<()> {
        let object = self.catalogue.object_of(id)?;
        self.take_out(object);
        if let Some(live) = &mut self.live {
            live.forecast.see(object, None);
        }
        self.catalogue.remove(object);
        Ok(())
    }

    /// Gives a file a new id, as a shared file, with all that is planned of it. If the file was an
    /// object's own, that object is removed.
    ///
    /// # Errors
    /// If `id` is unknown, or `shared_id` is taken.
    pub fn share(&mut self, id: u32, shared_id: u32) -> Result<()> {
        check_shared_count(self.catalogue.shared_count() + 1, &self.importance)?;
        let file = self.catalogue.rename(id, shared_id)?;
        if self.catalogue.kind_of(file).is_some() {
            self.take_out(file);
            self.catalogue.make_shared(file);
        }
        Ok(())
    }

    /// Plans no level of a file that ends past `bytes`. What is planned already stays. If the first
    /// level is past the cap, no object that needs the file is planned, even a required one.
    ///
    /// # Errors
    /// If the id is unknown, or `bytes` is negative or NaN.
    pub fn cap(&mut self, id: u32, bytes: f64) -> Result<()> {
        let file = self.catalogue.index_of(id)?;
        ensure!(bytes >= 0.0, InvalidArgument, "bytes must be 0 or more, got {}", Shown(bytes));
        self.ledger.files[file].cap_level = self.catalogue.level_within(file, bytes);
        Ok(())
    }

    /// Takes an object out of the world, and leaves its file with no user.
    fn take_out(&mut self, object: usize) {
        if let Some(live) = &mut self.live {
            live.note_change(&self.catalogue, object);
        }
        self.index.remove(object);
        self.ledger.unlink(&self.catalogue, object);
        self.catalogue.unlink(object);
    }
}
