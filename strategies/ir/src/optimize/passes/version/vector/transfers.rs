//! Loads and stores. The windows of a stream with like fields move as whole vectors, and other places one lane at a time.

use itertools::Itertools;

use super::emit::{Emitter, Parts};
use super::graph::{Id, Node};
use super::streams::{Place, Stream};
use crate::{Access, Inst, Op, Type, VECTOR_BYTES, Value, Values, VectorOp};

impl Emitter<'_, '_> {
    /// The bundle, if it is of fields of one stream.
    pub fn load_fields(&mut self, bundle: &[Id]) -> Option<Parts> {
        let (graph, streams) = (&self.body.graph, &self.body.streams);
        let place = |&id: &Id| if let Node::Load(place) = *graph.node(id) { Some(place) } else { None };
        let places: Vec<usize> = bundle.iter().map(place).collect::<Option<_>>()?;
        let index = places.iter().map(|&place| streams.places[place].stream).all_equal_value().ok()?;
        let (stream, fields) = (&streams.all[index], streams.all[index].fields.as_ref()?);
        if !self.loaded.contains_key(&index) {
            let ty = graph.ty(bundle[0]).vector()?;
            let parts =
                self.windows(stream).into_iter().map(|(access, address)| self.load(access, &address, ty)).collect();
            self.loaded.insert(index, parts);
        }
        let positions =
            places.iter().map(|place| fields.iter().position(|field| field == place)).collect::<Option<Vec<_>>>()?;
        let lanes = self.window_order(stream).into_iter().cartesian_product(positions);
        Some(self.pick(&self.loaded[&index].clone(), lanes.map(|(window, field)| window * fields.len() + field)))
    }

    pub fn gather(&mut self, place: usize) -> Parts {
        let place = self.body.streams.places[place];
        let stream = &self.body.streams.all[place.stream];
        if stream.step == 0 {
            // The tests before the loop show that no store reaches it.
            let mut address = vec![self.fast.entry.invariants.get(stream.base)];
            address.extend((stream.access.scale != 0).then(|| self.fast.entry.value(&stream.index.start)));
            let load = Op::Load(Access { offset: place.offset, ..stream.access });
            let x = self.fast.entry.builder().value(load, &address, place.ty);
            self.outside(x);
            return self.pack(&vec![x; self.body.lanes as usize]);
        }
        let scalars = self.iterations().into_iter().map(|iteration| {
            let (access, address) = self.address(stream, iteration, place.offset);
            self.load(access, &address, place.ty)
        });
        let scalars: Vec<Value> = scalars.collect();
        self.pack(&scalars)
    }

    /// Computes all that the group stores, and gives the instructions that store it.
    pub fn stores(&mut self) -> Option<Vec<Inst>> {
        let (body, mut stores) = (self.body, Vec::new());
        for (index, stream) in body.streams.all.iter().enumerate().filter(|(_, stream)| stream.is_stored()) {
            if let Some(fields) = &stream.fields {
                let parts = self.values(&fields.iter().map(|&field| body.contents[field]).collect_vec())?;
                // The order is its own inverse.
                let lanes = self.window_order(stream).into_iter().cartesian_product(0..fields.len());
                let parts = self.pick(&parts, lanes.map(|(window, field)| window * fields.len() + field));
                stores.extend(parts.into_iter().zip(self.windows(stream)).map(|(part, to)| store(part, to)));
                continue;
            }
            for (number, &Place { offset, ty, .. }) in
                body.streams.places.iter().enumerate().filter(|it| it.1.stream == index)
            {
                if *body.graph.node(body.contents[number]) == Node::Load(number) {
                    continue;
                }
                let lanes =
                    self.values(&[body.contents[number]])?.into_iter().cartesian_product(0..ty.vector()?.lanes());
                for ((part, lane), iteration) in lanes.zip(self.iterations()) {
                    let x = self.emit(VectorOp::Lane(lane as u8), &[part], ty);
                    stores.push(store(x, self.address(stream, iteration, offset)));
                }
            }
        }
        self.cost += stores.len() as u32;
        Some(stores)
    }

    fn load(&mut self, access: Access, address: &[Value], ty: Type) -> Value {
        self.cost += 1;
        self.fast.builder(self.block).value(Op::Load(access), address, ty)
    }

    fn address(&mut self, stream: &Stream, iteration: i64, offset: i32) -> (Access, Values) {
        let (cursor, elements) = self.fast.position(self.block, &stream.index, iteration);
        let access = Access { offset: offset + elements as i32 * stream.access.scale as i32, ..stream.access };
        (access, [self.fast.entry.invariants.get(stream.base), cursor][..].into())
    }

    /// Where the vectors lie that hold the group's windows, from the lowest address.
    fn windows(&mut self, stream: &Stream) -> Vec<(Access, Values)> {
        let lowest = if stream.step > 0 { self.first } else { self.first + self.body.lanes - 1 };
        let bytes = (self.body.lanes * stream.step.abs()) as i32 * stream.access.scale as i32;
        let first_field = self.body.streams.places[stream.fields.as_ref().expect("it moves whole")[0]].offset;
        (0..bytes)
            .step_by(VECTOR_BYTES as usize)
            .map(|offset| self.address(stream, lowest, first_field + offset))
            .collect()
    }

    /// For each lane, the position of its window in memory.
    fn window_order(&self, stream: &Stream) -> Vec<usize> {
        let lanes = 0..self.body.lanes as usize;
        if (stream.step < 0) == self.body.streams.is_descending() { lanes.collect() } else { lanes.rev().collect() }
    }
}

fn store(value: Value, (access, mut address): (Access, Values)) -> Inst {
    address.insert(0, value);
    Inst::new(Op::Store(access), &address, &[])
}
