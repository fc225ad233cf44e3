//! Conversions between the types of lanes. Wider lanes take more vectors.

use itertools::Itertools;

use super::emit::{Emitter, Parts};
use super::graph::Id;
use crate::{BinaryOp, Conversion, Sign, Type, VectorOp};

impl Emitter<'_, '_> {
    pub fn convert(&mut self, conversion: Conversion, bundle: &[Id], to: Type) -> Option<Parts> {
        use Conversion::*;
        let graph = &self.body.graph;
        if conversion == ZeroExtend && bundle.iter().all(|&id| graph.is_boolean(id)) {
            return self.zero_or_one(bundle, to);
        }
        let (parts, vector) = (self.values(bundle)?, to.vector()?);
        Some(match (conversion, graph.ty(bundle[0]), to) {
            (ZeroExtend, ..) => self.widen(parts, Sign::Unsigned, to.bytes()),
            (SignExtend, ..) => self.widen(parts, Sign::Signed, to.bytes()),
            (Truncate, ..) => self.truncate(parts, to.bytes()),
            (Bitcast, ..) => parts.into_iter().map(|part| self.reinterpret(part, vector)).collect(),
            (UnsignedToFloat, Type::I8, _) => {
                let words = self.widen(parts, Sign::Unsigned, 4);
                self.convert_lanes(words, vector)
            }
            (FloatToUnsigned, _, Type::I8) => {
                let words = self.convert_lanes(parts, Type::I32X4);
                let halves = self.narrow(words, Sign::Signed);
                self.narrow(halves, Sign::Unsigned)
            }
            (SignedToFloat, Type::I32, _)
            | (SignedToFloat, Type::I64, Type::F64)
            | (FloatToSigned, _, Type::I32)
            | (FloatToFloat, ..) => self.convert_lanes(parts, vector),
            _ => return None,
        })
    }

    fn convert_lanes(&mut self, mut parts: Parts, to: Type) -> Parts {
        let from = self.ty(parts[0]);
        if from.lanes() > to.lanes() {
            parts =
                parts.into_iter().flat_map(|part| [part, self.pick(&[part], [2, 3, 2, 3].into_iter())[0]]).collect();
        }
        let parts: Parts = parts.into_iter().map(|part| self.emit(VectorOp::Convert, &[part], to)).collect();
        if from.lanes() < to.lanes() {
            self.pick(&parts, (0..4 * parts.len()).filter(|lane| lane % 4 < 2))
        } else {
            parts
        }
    }

    pub fn widen(&mut self, mut parts: Parts, sign: Sign, lane_bytes: u32) -> Parts {
        while self.ty(parts[0]).lane_bytes() < lane_bytes {
            let ty = Type::integer_vector(2 * self.ty(parts[0]).lane_bytes());
            let halves = parts.into_iter().cartesian_product([VectorOp::WidenLow(sign), VectorOp::WidenHigh(sign)]);
            parts = halves.map(|(part, op)| self.emit(op, &[part], ty)).collect();
        }
        parts
    }

    /// Keeps the low bytes of each lane.
    pub fn truncate(&mut self, parts: Parts, lane_bytes: u32) -> Parts {
        let mut parts = self.at_most_words(parts);
        let ty = self.ty(parts[0]);
        if lane_bytes >= ty.lane_bytes() {
            return parts;
        }
        // What fits in a byte is not changed by saturation.
        let low_bytes = self.splat(if ty == Type::I32X4 { 0xff } else { 0x00ff_00ff }, Type::I32X4);
        let low_bytes = self.reinterpret(low_bytes, ty);
        parts = parts.into_iter().map(|part| self.binary(BinaryOp::And, part, low_bytes)).collect();
        if ty == Type::I32X4 {
            parts = self.narrow(parts, Sign::Signed);
        }
        self.narrow(parts, Sign::Unsigned)
    }

    pub fn resize_mask(&mut self, mut mask: Parts, lane_bytes: u32) -> Parts {
        if lane_bytes < 8 {
            mask = self.at_most_words(mask);
        }
        while self.ty(mask[0]).lane_bytes() > lane_bytes {
            mask = self.narrow(mask, Sign::Signed);
        }
        self.widen(mask, Sign::Signed, lane_bytes)
    }

    fn at_most_words(&mut self, parts: Parts) -> Parts {
        if self.ty(parts[0]) != Type::I64X2 {
            return parts;
        }
        let words: Parts = parts.into_iter().map(|part| self.reinterpret(part, Type::I32X4)).collect();
        self.pick(&words, (0..4 * words.len()).step_by(2))
    }

    fn narrow(&mut self, parts: Parts, sign: Sign) -> Parts {
        let ty = Type::integer_vector(self.ty(parts[0]).lane_bytes() / 2);
        parts.chunks(2).map(|pair| self.emit(VectorOp::Narrow(sign), pair, ty)).collect()
    }
}
