//! Sums of values with constant factors. They wrap as integers do, so they are exact at every width.

use smallvec::{SmallVec, smallvec};

use crate::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// Sorted, and none with the factor 0.
    pub terms: SmallVec<[(Value, i64); 2]>,
    pub constant: i64,
}

impl Linear {
    pub fn of(value: Value) -> Linear {
        Linear { terms: smallvec![(value, 1)], constant: 0 }
    }

    pub fn number(constant: i64) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn with_constant(&self, constant: i64) -> Linear {
        Linear { terms: self.terms.clone(), constant }
    }

    pub fn offset(&self, by: i64) -> Linear {
        self.with_constant(self.constant.wrapping_add(by))
    }

    /// `self + other * factor`.
    pub fn plus(&self, other: &Linear, factor: i64) -> Linear {
        let mut sum = self.offset(other.constant.wrapping_mul(factor));
        for &(value, own) in &other.terms {
            let added = own.wrapping_mul(factor);
            match sum.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(index) => sum.terms[index].1 = sum.terms[index].1.wrapping_add(added),
                Err(index) => sum.terms.insert(index, (value, added)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }
}
