// Two ways to share one body among types, spelled out in C++. Each is a class that a shared body takes in place of a
// template's type: it says what a variable is, moves values to and from arrays, and calls the methods of `Element`.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using i64 = std::int64_t;

struct Array {
    i64 length;
    char* bytes;

    char* at(i64 index, i64 size) const {
        if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(length)) [[unlikely]] {
            std::fputs("panic: index out of bounds\n", stderr);
            std::exit(101);
        }
        return bytes + index * size;
    }
};

// One body for each layout `S`, with the methods in a constant dictionary.
template <class S> struct Shape {
    using Value = S;
    struct Dictionary {
        bool (*less)(S, S);
        bool (*equals)(S, S);
        i64 (*hash)(S);
        S (*plus)(S, S);
        S (*times)(S, S);
    };
    const Dictionary* methods;

    static i64 size() { return sizeof(S); }
    static void load(S& to, Array from, i64 index) { to = *reinterpret_cast<S*>(from.at(index, size())); }
    static void store(Array to, i64 index, const S& from) { *reinterpret_cast<S*>(to.at(index, size())) = from; }
    static void assign(S& to, const S& from) { to = from; }
    bool less(S x, S y) const { return methods->less(x, y); }
    bool equals(S x, S y) const { return methods->equals(x, y); }
    i64 hash(S x) const { return methods->hash(x); }
    void plus(S& out, S x, S y) const { out = methods->plus(x, y); }
    void times(S& out, S x, S y) const { out = methods->times(x, y); }
};

// One body for all types, with the size in metadata and the methods in a table that takes addresses. As in monobox,
// an address that is passed never points into the heap. A variable has a fixed room, which spares C++ a side stack.
struct Witness {
    struct Value {
        alignas(8) char room[32];
    };
    struct Metadata {
        i64 size;
    };
    struct Table {
        bool (*less)(const void*, const void*);
        bool (*equals)(const void*, const void*);
        i64 (*hash)(const void*);
        void (*plus)(void*, const void*, const void*);
        void (*times)(void*, const void*, const void*);
    };
    const Metadata* metadata;
    const Table* methods;

    i64 size() const { return metadata->size; }
    void copy(void* to, const void* from) const {
        if (size() == 8) std::memcpy(to, from, 8);
        else std::memcpy(to, from, size());
    }
    void load(Value& to, Array from, i64 index) const { copy(&to, from.at(index, size())); }
    void store(Array to, i64 index, const Value& from) const { copy(to.at(index, size()), &from); }
    void assign(Value& to, const Value& from) const { copy(&to, &from); }
    bool less(const Value& x, const Value& y) const { return methods->less(&x, &y); }
    bool equals(const Value& x, const Value& y) const { return methods->equals(&x, &y); }
    i64 hash(const Value& x) const { return methods->hash(&x); }
    void plus(Value& out, const Value& x, const Value& y) const { methods->plus(&out, &x, &y); }
    void times(Value& out, const Value& x, const Value& y) const { methods->times(&out, &x, &y); }
};

template <class T> Shape<T> shape_of() {
    static constexpr typename Shape<T>::Dictionary dictionary{
        [](T x, T y) { return x < y; }, [](T x, T y) { return x == y; }, [](T x) { return static_cast<i64>(x); },
        [](T x, T y) { return x + y; }, [](T x, T y) { return x * y; }};
    return {&dictionary};
}

template <class T> const T& as(const void* address) { return *static_cast<const T*>(address); }

template <class T> Witness witness_of() {
    using In = const void*;
    static constexpr Witness::Metadata metadata{sizeof(T)};
    static constexpr Witness::Table table{
        [](In x, In y) { return as<T>(x) < as<T>(y); }, [](In x, In y) { return as<T>(x) == as<T>(y); },
        [](In x) { return static_cast<i64>(as<T>(x)); },
        [](void* out, In x, In y) { *static_cast<T*>(out) = as<T>(x) + as<T>(y); },
        [](void* out, In x, In y) { *static_cast<T*>(out) = as<T>(x) * as<T>(y); }};
    return {&metadata, &table};
}
