// What the program needs inline. It includes no header: the rest of the support code follows the program.

using u8 = char8_t;  // Unlike `unsigned char`, it does not alias every other type.
using i32 = int;
using i64 = long;
using u64 = unsigned long;
using f32 = float;
using f64 = double;
static_assert(sizeof(i64) == 8);

namespace rt {

[[noreturn, gnu::cold]] void out_of_bounds();
[[noreturn, gnu::cold]] void division_by_zero();
[[noreturn, gnu::cold]] void out_of_memory();

// The arena: objects are never freed, and all of it is reset after each bench call.
extern char *arena_next, *arena_end;

inline void *allocate(u64 bytes) {
    char *start = arena_next;
    arena_next += (bytes + 7) & ~7UL;
    if (arena_next > arena_end) out_of_memory();
    return start;
}

struct InArena {};

}  // namespace rt

inline void *operator new(u64 bytes, rt::InArena) { return rt::allocate(bytes); }

namespace rt {

template <class T> T *make(T value) {
    T *object = static_cast<T *>(allocate(sizeof(T)));
    *object = value;
    return object;
}

// A class with virtual functions, whose objects only a constructor can set up.
template <class T, class... Fields> T *make_object(Fields... fields) { return new (InArena{}) T(fields...); }

// Checks the length. Even an empty array gets an address of its own.
[[gnu::malloc]] void *allocate_array(i64 length, u64 element_bytes);

// With no function beside them, so that argument-dependent lookup finds none in place of the program's.
namespace types {

struct Unit {};

// `Family` only keeps Gen's `Array<P>` and `[P]` apart, for specializations and statics.
template <class T, int Family = 0> struct Array {
    T *items;
    long long length;  // Not `i64`, so that a store to an `i64` is known not to change it.

    static Array filled(i64 length, T value) {
        T *items = static_cast<T *>(allocate_array(length, sizeof(T)));
        for (i64 i = 0; i < length; i++) items[i] = value;
        return {items, length};
    }
    static Array repeat(T value, i64 length) { return filled(length, value); }
    static Array empty() { return {static_cast<T *>(allocate(1)), 0}; }

    T &operator[](i64 index) const {
        if (u64(index) >= u64(length)) out_of_bounds();
        return items[index];
    }
};

template <class P> using PrimArray = Array<P, 1>;
using Str = Array<const u8>;

// A function value: code, and what it captured.
template <class R, class... Args> struct Fn {
    R (*code)(const void *, Args...);
    const void *captures;

    template <class Lambda> static Fn of(Lambda lambda) {
        if constexpr (__is_empty(Lambda) && __is_constructible(Lambda)) {
            return {[](const void *, Args... args) { return Lambda{}(args...); }, nullptr};
        } else {
            return {[](const void *self, Args... args) { return (*static_cast<const Lambda *>(self))(args...); },
                    __builtin_memcpy(allocate(sizeof lambda), &lambda, sizeof lambda)};
        }
    }
    R operator()(Args... args) const { return code(captures, args...); }
};

}  // namespace types

using namespace types;

inline bool equal(Str a, Str b) { return a.length == b.length && !__builtin_memcmp(a.items, b.items, a.length); }
Str concat(Str a, Str b);
Str to_str(i64 value);
Str to_str(u64 value);
Str to_str(f64 value);
Str copy(const u8 *bytes, i64 length);

template <class Bytes> Str slice(Bytes source, i64 from, i64 to) {
    if (u64(to) > u64(source.length) || u64(from) > u64(to)) out_of_bounds();
    return copy(source.items + from, to - from);
}

void print(bool value);
void print(i64 value);
void print(u64 value);
void print(f64 value);
void print(Str text);
[[noreturn, gnu::cold]] void panic(Str cause);

// The storage of an enum that holds one value or none. A pointer needs no flag.
template <class T> struct Maybe {
    T value;
    bool present;
};
template <class T> struct Maybe<T *> {
    T *value;
};
template <class T> Maybe<T> some(T value) { return {value, true}; }
template <class T> Maybe<T *> some(T *value) { return {value}; }
template <class T> bool is_some(Maybe<T> maybe) { return maybe.present; }
template <class T> bool is_some(Maybe<T *> maybe) { return maybe.value; }

// A `dyn` of a value whose class does not derive from the trait's adapter.
template <class Adapter, class T> struct Boxed : Adapter {
    T value;
    Boxed(T value) : value(value) {}
};

template <class T, class Base> constexpr bool points_to = false;
template <class T, class Base> constexpr bool points_to<T *, Base> = __is_base_of(Base, T);

template <class Object, class Adapter, class T> Object *to_dyn(T value) {
    if constexpr (points_to<T, Object>) return value;
    else return make_object<Boxed<Adapter, T>>(value);
}

template <class T, class Adapter> T adapted(Adapter *adapter) {
    if constexpr (points_to<T, Adapter>) return static_cast<T>(adapter);
    else return static_cast<Boxed<Adapter, T> *>(adapter)->value;
}

// One of a type's template arguments.
template <int N, class First, class... Rest> struct Nth : Nth<N - 1, Rest...> {};
template <class First, class... Rest> struct Nth<0, First, Rest...> { using Type = First; };
template <int N, class T> struct ArgumentOf;
template <int N, class T> struct ArgumentOf<N, T *> : ArgumentOf<N, T> {};
template <class T> struct ArgumentOf<0, Array<T>> : Nth<0, T> {};
template <int N, template <class...> class C, class... Args> struct ArgumentOf<N, C<Args...>> : Nth<N, Args...> {};
template <int N, class T> using Argument = typename ArgumentOf<N, T>::Type;

template <class T> T divide(T a, T b) {
    if (b == 0) division_by_zero();
    return T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : T(a / b);
}

template <class T> T remainder(T a, T b) {
    if (b == 0) division_by_zero();
    return T(-1) < 0 && b == T(-1) ? T(0) : T(a % b);
}

template <class T> T saturate(f64 x) {
    constexpr T least = T(-1) < 0 ? T(1UL << (8 * sizeof(T) - 1)) : T(0), most = T(~least);
    return x > f64(least) ? (x < f64(most) ? T(x) : most) : (x == x ? least : T(0));
}

inline u64 to_bits(f64 x) { return x == x ? __builtin_bit_cast(u64, x) : 0x7ff8000000000000; }

template <class T> T opaque(T x) {
    if constexpr (__is_class(T)) asm volatile("" : "+m"(x));
    else asm volatile("" : "+r"(x));
    return x;
}

struct Entry {
    void (*main)();
    void (*set_up)(i64);
    i64 (*bench)(i64);
    i64 n;
    Maybe<i64> expected;
    bool input_may_keep_objects;
};
extern Entry entry;

}  // namespace rt

using namespace rt::types;
