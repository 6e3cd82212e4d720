//! Traces and catalogues.

use hexnap::import::catalogue::read_catalogue;
use hexnap::import::trace::read_trace;

use super::{fuzz, mutate, pick};

const TRACES: [&str; 2] = [
    "t_ms,id,x,y,z,heading,area,jump\n0,a,1.5,2,0,0.1,0,0\n0,b,3,4,0,3,-1,0\n\
     50,a,1.6,2.5,1,0.2,1,false\n50,b,9,4,0,3,2,1\n100,b,9,5,0,3,2,0\n100,a,2,3,1,0,1,0\n",
    "A match\n\nTime_ms;ID;X;Y\r\n0;\"one; \"\"1\"\"\";1.200,5;2\r\n# pause\r\n\
     17;\"one; \"\"1\"\"\";1.201,25;3\r\n33;\"one; \"\"1\"\"\";1.202,5;3,5",
];
const CATALOGUES: [&str; 3] = [
    "id,x,y,z,asset,bytes,kind,required\n1,2.5,3,0,a/b.glb,,,yes\n2,4,5,1,,1200,tree,0\n",
    "id\tx\ty\tbytes\tkind\n1\t2,5\t3\t1 200\t\"big\ntree\"\n7\t4\t-5\t9\trock",
    r#"{"name": [1, {"a": 2}], "objects": [
{"id": 1, "x": 2.5, "y": 3, "asset": ".\\a.glb", "required": true, "tags": ["old"]},
{"id": "2", "x": 4, "y": "5", "z": null, "bytes": 1200, "kind": "tree"},
{"id": 3, "x": -1, "y": 0, "bytes": 0, "kind": "rock"}]}"#,
];

#[test]
fn traces() {
    fuzz(4000, |rng| {
        let sample = pick(rng, &TRACES);
        let trace = read_trace(&mutate::text_file(rng, sample))?;
        assert!(trace.tick_ms > 0.0 && trace.tick_ms.is_finite());
        assert!(trace.frames().len() >= 2);
        assert_eq!(trace.frames().len() * trace.names.len(), trace.samples.len());
        assert!(trace.samples.iter().all(|sample| sample.position.is_finite()));
        assert!(trace.top_speed() >= 0.0);
        Ok(())
    });
}

#[test]
fn catalogues() {
    fuzz(4000, |rng| {
        let sample = pick(rng, &CATALOGUES);
        let objects = read_catalogue(&mutate::text_file(rng, sample))?;
        for (at, object) in objects.iter().enumerate() {
            assert!(object.x.is_finite() && object.y.is_finite());
            assert!(object.asset.is_some() || object.bytes.is_some_and(|bytes| bytes >= 0.0));
            assert!(objects[..at].iter().all(|other| other.id != object.id));
        }
        Ok(())
    });
}
