//! Reads just enough of a Java class file to add up its methods' bytecode.

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        Some(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Bytes that follow their own length.
    fn counted(&mut self, length_bytes: usize) -> Option<&'a [u8]> {
        let length = self.number(length_bytes)?;
        self.take(length)
    }

    /// Reads the constant pool, and gives the index of the text `Code`, or 0.
    fn code_attribute_name(&mut self) -> Option<usize> {
        let (count, mut index, mut found) = (self.number(2)?, 1, 0);
        while index < count {
            let tag = self.number(1)?;
            let contents = match tag {
                1 => self.counted(2),
                7 | 8 | 16 | 19 | 20 => self.take(2),
                15 => self.take(3),
                3 | 4 | 9..=12 | 17 | 18 => self.take(4),
                5 | 6 => self.take(8),
                _ => None,
            }?;
            if tag == 1 && contents == b"Code" {
                found = index;
            }
            // A `long` or a `double` takes two indices.
            index += if matches!(tag, 5 | 6) { 2 } else { 1 };
        }
        Some(found)
    }
}

pub fn bytecode_size(class: &[u8]) -> Option<u64> {
    let mut reader = Reader(class.strip_prefix(b"\xca\xfe\xba\xbe")?);
    let _version = reader.take(4)?;
    let code_name = reader.code_attribute_name()?;
    let _flags_class_and_superclass = reader.take(6)?;
    let interfaces = reader.number(2)?;
    reader.take(2 * interfaces)?;
    let mut total = 0;
    for _members in ["fields", "methods"] {
        for _ in 0..reader.number(2)? {
            let _flags_name_and_type = reader.take(6)?;
            for _ in 0..reader.number(2)? {
                let (name, attribute) = (reader.number(2)?, reader.counted(4)?);
                if name == code_name {
                    // The sizes of the stack and the locals come first.
                    total += Reader(attribute.get(4..)?).number(4)? as u64;
                }
            }
        }
    }
    Some(total)
}
