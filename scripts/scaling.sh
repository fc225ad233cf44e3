#!/usr/bin/env bash
# Looks for cliffs in the compiler and the runtime; see docs/testing.md.
#
#   scripts/scaling.sh [CASE]...
#
# A `size_` case runs at a tenth of its size and at all of it: time and memory should grow about tenfold.
# A `limit_` case runs at a limit of the language and just past it, with 2 GB of address space.
# It tests the `monobox` that MONOBOX names, or else the one on the PATH, under each of STRATEGIES.
set -euo pipefail

monobox=$(realpath "$(command -v "${MONOBOX:-monobox}")")
read -ra strategies <<<"${STRATEGIES:-mono erased witness shape reified guided tagged typeclass}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Prints the text COUNT times, with `@` as 0, 1, ... and `#` as the number after it.
repeat() {
    TEXT=$2 awk -v count="$1" 'BEGIN {
        pieces = split(ENVIRON["TEXT"], between, /[@#]/)
        marks = ENVIRON["TEXT"]; gsub(/[^@#]/, "", marks)
        for (i = 0; i < count; i++) {
            for (p = 1; p < pieces; p++) printf "%s%d", between[p], i + (substr(marks, p, 1) == "#")
            print between[pieces]
        }
    }'
}

# Each case writes the root unit for its argument to standard output.
declare -A full=(
    [size_lines]=100000 [size_statements]=10000 [size_branches]=10000 [size_objects]=10000 [size_loops]=10000
    [size_live]=10000 [size_instances]=10000 [size_units]=500 [size_variants]=1000 [size_heap_mib]=2000
    [limit_unit_bytes]=16777216 [limit_nesting]=256 [limit_chain]=4096 [limit_value_bytes]=65536
    [limit_instances]=100000 [size_parameters]=20000 [limit_function_expressions]=1000000
)

size_lines() {
    repeat $(($1 / 5)) 'fn f@<T>(x: T, n: i64) -> i64 {
        let mut m = n;
        if m % 3 == 0 { m += opaque(@); }
        f#(x, m + 1) ^ n
    }'
    echo "fn f$(($1 / 5))<T>(x: T, n: i64) -> i64 { n } fn main() { print(f0(true, opaque(0))); }"
}

# A generic function whose body is the standard input.
long_function() {
    echo 'class Cell<T> { item: T, n: i64 }
        fn long<T>(x: T, a: [i64]) -> i64 { let mut sum = a[0]; let c0 = opaque(Cell { item: x, n: 1 });'
    cat
    echo 'sum } fn main() { print(long(1.5, opaque([1; 8]))); }'
}
size_statements() { repeat "$1" 'sum = sum * 3 + a[(sum + @) & 7];' | long_function; }
size_branches() { repeat "$1" 'let mut v@ = sum; if a[@ & 7] < sum { v@ = opaque(@); a[1] = sum; } sum += v@;' | long_function; }
size_objects() { repeat "$1" 'let c# = Cell { item: c@.item, n: sum }; sum += opaque(c@).n + c#.n;' | long_function; }
size_loops() { repeat "$1" 'for i in 0..a.len() { sum += a[i] ^ @; }' | long_function; }

# Every variable is alive in every block.
size_live() {
    local count=$(($1 / 4))
    echo "$(repeat $count 'let mut v@ = a[@ & 7]; let kept@ = opaque(Cell { item: x, n: @ });')
        for turn in 0..a.len() { $(repeat $count 'if sum & 3 == 1 { v@ += opaque(kept@).n; } else { sum += 1; }') }
        $(repeat $count 'sum ^= v@;')" | long_function
}

size_instances() {
    echo 'trait Id { fn id(self) -> i64; } fn twice<T: Id>(x: T) -> i64 { opaque(x).id() * 2 }'
    repeat "$1" 'struct S@ { n: i64 } impl Id for S@ { fn id(self) -> i64 { self.n + @ } }'
    echo 'fn main() { let mut sum = 0;'
    repeat "$1" 'sum += twice(S@ { n: sum });'
    echo 'print(sum); }'
}

size_units() {
    echo 'class Box0<T> { item: T } fn f0<T>(x: T) -> T { x }' >unit0.gen
    for ((i = 1; i < $1; i++)); do
        echo "use unit$((i - 1)); class Box$i<T> { item: T }
            fn f$i<T>(x: T) -> T { f$((i - 1))(opaque(Box$i { item: x }).item) }" >"unit$i.gen"
    done
    repeat "$1" 'use unit@;'
    echo "fn main() { print(f$(($1 - 1))(1)); }"
}

size_variants() {
    echo "enum Many<T> { $(repeat "$1" 'V@(T, i64),') }
        fn make<T>(n: i64, x: T) -> Many<T> { $(repeat "$1" 'if n == @ { return V@(x, n); }') panic(\"none\") }
        fn read<T>(many: Many<T>) -> i64 { match many { $(repeat "$1" 'V@(x, n) => n * @,') } }
        fn main() { let mut sum = 0; for i in 0..$1 { sum += read(opaque(make(i, \"text\"))); } print(sum); }"
}

size_parameters() {
    echo "#[noinline] fn wide($(repeat "$1" 'p@: i64,')) -> i64 { let mut sum = 0; $(repeat "$1" 'sum = sum * 3 + p@;') sum }
        fn main() { print(wide($(repeat "$1" 'opaque(@),'))); }"
}

# A node takes 64 bytes where its item is a reference.
size_heap_mib() {
    echo "enum Option<T> { None, Some(T) }
        class Node<T> { next: Option<Node<T>>, item: T, a: i64, b: i64, c: i64, d: i64, e: i64 }
        fn list<T>(n: i64, item: T) -> Option<Node<T>> {
            let mut next = None;
            for a in 0..n { next = Some(Node { next, item, a, b: a, c: a, d: a, e: a }); }
            next
        }
        fn main() { print(match opaque(list($1 * 16384, \"\")) { None => 0, Some(node) => node.a }); }"
}

# As many functions as fit, all of them reached, and blanks for the rest.
limit_unit_bytes() {
    repeat $(($1 / 90)) 'fn f@(n: i64) -> i64 { if n % 3 == 0 { opaque(@) } else { f#(n * n) + 1 } }' >padded
    echo "fn f$(($1 / 90))(n: i64) -> i64 { n } fn main() { print(f0(opaque(3))); }" >>padded
    printf '%s%*s' "$(<padded)" $(($1 + 1 - $(wc -c <padded))) ''
}

# The function's block is an expression too.
limit_function_expressions() { echo "fn main() { $(repeat $(($1 - 1)) '1;') }"; }

limit_nesting() {
    echo "fn main() { let mut x = opaque(0); $(repeat $(($1 - 1)) 'for i in 0..1 { x += 1;')"
    echo "$(repeat $(($1 - 1)) '}') print(x); }"
}

limit_chain() {
    echo "fn main() { let x = opaque(4000); if x < 0 {} $(repeat "$1" 'else if x == @ { print(@); }') }"
}

# Each struct is twice the one before, and the value holds those of which its size has a bit.
limit_value_bytes() {
    local bit fields='' values=''
    for bit in {0..16}; do
        if (($1 >> bit & 1)); then fields+="f$bit: S$bit," values+="f$bit: v$bit,"; fi
    done
    echo "struct S0 { a: u8 } $(repeat 16 'struct S# { a: S@, b: S@ }') struct Large { $fields }
        fn pass<T>(x: T) -> T { opaque(x) }
        fn main() {
            let v0 = S0 { a: opaque(7) }; $(repeat 16 'let v# = S# { a: v@, b: v@ };')
            print(pass(Large { $values }).f16$(repeat 16 .b).a);
        }"
}

# Each `row` is one instance and calls 249 more.
limit_instances() {
    echo "fn leaf<A, B>() -> i64 { 1 } fn row<A>() -> i64 { 0 $(repeat 249 '+ leaf::<A, S@>()') }"
    repeat $(($1 / 250 + 250)) 'struct S@ {}'
    echo "fn main() { print(0 $(repeat $(($1 / 250)) '+ row::<S@>()') $(repeat $(($1 % 250)) '+ leaf::<u8, S@>()')); }"
}

# Prints the CPU seconds, peak MiB and exit status of one run, within so many KiB of address space.
measure() {
    local status=0
    (
        ulimit -v "$3" -t 120
        /usr/bin/time -qf '%U %S %M' -o usage "$monobox" run "$1" -s "$2" >/dev/null 2>&1
    ) || status=$?
    awk -v status=$status '{ printf " | %7.2f s %6d MiB  exit %-3d", $1 + $2, $3 / 1024, status }' usage
}

(($# > 0)) || mapfile -t cases < <(printf '%s\n' "${!full[@]}" | sort -r)
for case in "$@" "${cases[@]}"; do
    size=${full[$case]:?"is no case; the cases are ${!full[*]}"}
    if [[ $case == size_* ]]; then
        first=$((size / 10)) second=$size cap=unlimited
    else
        first=$size second=$((size + 1)) cap=2000000
    fi
    "$case" "$first" >first.gen
    "$case" "$second" >second.gen
    echo "$case: $first | $second"
    for strategy in "${strategies[@]}"; do
        printf '  %-8s%s%s\n' "$strategy" "$(measure first.gen "$strategy" $cap)" "$(measure second.gen "$strategy" $cap)"
    done
done
