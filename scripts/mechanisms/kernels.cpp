// The programs `sort.gen`, `map.gen` and `matrix.gen` over the mechanisms of `mechanisms.hpp`.
// `kernels shape|witness sort|map|matrix N REPEATS` prints the checksum, and the mean ns per call of the last half.
#include <chrono>
#include <string_view>

#include "mechanisms.hpp"

// Keeps g++ from cloning a shared body for one dictionary, which would be monomorphization.
#define SHARED [[gnu::noipa]]

struct Complex {
    i64 re, im;

    auto operator<=>(const Complex&) const = default;
    explicit operator i64() const { return re * 64 + im; }
    Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
    Complex operator*(Complex other) const { return {re * other.re - im * other.im, re * other.im + im * other.re}; }
};

alignas(8) static char arena[256 << 20];
static i64 arena_used;

static Array allocate(i64 length, i64 size) {
    char* bytes = arena + arena_used;
    arena_used += (length * size + 7) & ~7;
    return {length, bytes};
}

template <class M> Array filled(M type, i64 length, const typename M::Value& value) {
    const Array all = allocate(length, type.size());
    for (i64 i = 0; i < length; i++) type.store(all, i, value);
    return all;
}

template <class T> Array elements(i64 n) {
    const Array all = allocate(n, sizeof(T));
    for (i64 i = 0; i < n; i++) {
        const i64 x = ((i * i + i) * 2654435761 >> 12) & 65535;
        if constexpr (sizeof(T) == 8) Shape<T>::store(all, i, static_cast<T>(x));
        else Shape<T>::store(all, i, {x >> 6, x & 63});
    }
    return all;
}

template <class M> SHARED i64 digest(M type, Array items) {
    i64 sum = 0;
    typename M::Value item;
    for (i64 i = 0; i < items.length; i++) {
        type.load(item, items, i);
        sum = sum * 31 + type.hash(item);
    }
    return sum;
}

template <class M> SHARED void sort(M type, Array items, i64 start, i64 end) {
    if (end - start < 2) return;
    typename M::Value pivot, item, kept;
    type.load(pivot, items, (start + end) >> 1);
    i64 left = start, right = end - 1;
    while (left <= right) {
        while (type.load(item, items, left), type.less(item, pivot)) left++;
        while (type.load(item, items, right), type.less(pivot, item)) right--;
        if (left <= right) {
            type.load(kept, items, left);
            type.assign(*reinterpret_cast<typename M::Value*>(items.at(left, type.size())),
                        *reinterpret_cast<typename M::Value*>(items.at(right, type.size())));
            type.store(items, right--, kept);
            left++;
        }
    }
    sort(type, items, start, right + 1);
    sort(type, items, left, end);
}

constexpr i64 SLOTS = 131072;

struct Map {
    Array used, keys, values;
};

template <class K, class V>
SHARED void add(K keys, V values, const Map* map, const typename K::Value& key, const typename V::Value& value) {
    i64 slot = (keys.hash(key) * 2654435761 >> 8) & (SLOTS - 1);
    while (*map->used.at(slot, 1)) {
        typename K::Value found;
        keys.load(found, map->keys, slot);
        if (keys.equals(found, key)) {
            typename V::Value old, sum;
            values.load(old, map->values, slot);
            values.plus(sum, old, value);
            return values.store(map->values, slot, sum);
        }
        slot = (slot + 1) & (SLOTS - 1);
    }
    *map->used.at(slot, 1) = 1;
    keys.store(map->keys, slot, key);
    values.store(map->values, slot, value);
}

template <class M> SHARED i64 sum_by_key(M type, Array items) {
    typename M::Value key, value;
    type.load(key, items, 0);
    const Map map{filled(Shape<bool>{}, SLOTS, false), filled(type, SLOTS, key), filled(type, SLOTS, key)};
    for (i64 i = 0; i < items.length; i++) {
        type.load(key, items, i);
        type.load(value, items, i);
        add(type, type, &map, key, value);
    }
    return digest(type, map.values);
}

template <class M> SHARED i64 square(M type, Array matrix, i64 side) {
    typename M::Value x, y, product, next, sum;
    type.load(x, matrix, 0);
    const Array result = filled(type, side * side, x);
    for (i64 row = 0; row < side; row++) {
        for (i64 column = 0; column < side; column++) {
            type.load(x, matrix, row * side);
            type.load(y, matrix, column);
            type.times(sum, x, y);
            for (i64 k = 1; k < side; k++) {
                type.load(x, matrix, row * side + k);
                type.load(y, matrix, k * side + column);
                type.times(product, x, y);
                type.plus(next, sum, product);
                type.assign(sum, next);
            }
            type.store(result, row * side + column, sum);
        }
    }
    return digest(type, result);
}

template <class T, class M> i64 run(M type, std::string_view kernel, i64 n) {
    if (kernel == "matrix") return square(type, elements<T>(n * n), n);
    const Array items = elements<T>(n);
    if (kernel == "map") return sum_by_key(type, items);
    sort(type, items, 0, n);
    return digest(type, items);
}

template <class T> i64 run(std::string_view mechanism, std::string_view kernel, i64 n) {
    return mechanism == "shape" ? run<T>(shape_of<T>(), kernel, n) : run<T>(witness_of<T>(), kernel, n);
}

int main(int count, const char* const* arguments) {
    if (count != 5) return std::fputs("usage: kernels shape|witness sort|map|matrix N REPEATS\n", stderr), 2;
    const std::string_view mechanism = arguments[1], kernel = arguments[2];
    const i64 n = std::atoll(arguments[3]), repeats = std::atoll(arguments[4]);
    i64 checksum = 0;
    auto start = std::chrono::steady_clock::now();
    for (i64 call = 0; call < repeats; call++) {
        if (call == repeats / 2) start = std::chrono::steady_clock::now();
        arena_used = 0;
        checksum = run<i64>(mechanism, kernel, n) + run<double>(mechanism, kernel, n) + run<Complex>(mechanism, kernel, n);
    }
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
    std::printf("%ld\n%ld\n", checksum, time.count() / (repeats - repeats / 2));
}
