
/** The support code, which is the same for every program. It uses no lambda, which would slow its start. */
final class Rt {
    private static final long STACK_BYTES = 256L << 20;
    private static final java.io.PrintStream OUT = new java.io.PrintStream(
            new java.io.BufferedOutputStream(new java.io.FileOutputStream(java.io.FileDescriptor.out)));
    private static boolean serving;

    private Rt() {}

    /** A program's entry points. One without `main`, a set-up or a bench function leaves that method as it is. */
    abstract static class Entry implements Runnable {
        private final String[] arguments;
        private final long n;
        private final Long expected;
        private Long firstChecksum;

        Entry(String[] arguments, long n, Long expected) {
            this.arguments = arguments;
            this.n = n;
            this.expected = expected;
        }

        void main() {
            setUp(n);
            report(n, repeat(n, 1));
        }

        void setUp(long size) {}

        long bench(long size) { throw stop(2, "the program has no `#[bench]` function to call"); }

        final void start() { new Thread(null, this, "program", STACK_BYTES).start(); }

        @Override
        public final void run() {
            try {
                dispatch();
            } catch (ArrayIndexOutOfBoundsException e) {
                throw panic("index out of bounds");
            } catch (ArithmeticException e) {
                throw panic("division by zero");
            } catch (StackOverflowError e) {
                throw panic("stack overflow");
            } catch (OutOfMemoryError e) {
                throw panic("out of memory");
            } catch (NumberFormatException e) {
                throw usage();
            } catch (java.io.IOException e) {
                throw stop(1, "cannot read standard input");
            }
            if (OUT.checkError()) throw stop(1, "cannot write to standard output");
        }

        private void dispatch() throws java.io.IOException {
            if (arguments.length == 0) main();
            else if (arguments.length != 2) throw usage();
            else if (arguments[0].equals("--serve")) serve(Long.parseLong(arguments[1]));
            else time(Long.parseLong(arguments[0]), Long.parseLong(arguments[1]));
        }

        /** Calls the bench function `calls` times, and returns its checksum. */
        private long repeat(long size, long calls) {
            long checksum = 0;
            for (long call = 0; call < calls; call++) {
                checksum = bench(opaque(size));
                if (firstChecksum == null) firstChecksum = checksum;
                if (checksum != firstChecksum) throw stop(1, "the checksum changed between calls");
            }
            return checksum;
        }

        private void report(long size, long checksum) {
            print(checksum);
            if (expected != null && size == n && checksum != expected) {
                throw stop(1, "the checksum is not what `expect` says");
            }
        }

        private void time(long size, long repeats) {
            if (repeats < 1) throw usage();
            setUp(size);
            repeat(size, repeats / 2);
            long timed = repeats - repeats / 2, start = System.nanoTime();
            long checksum = repeat(size, timed), elapsed = System.nanoTime() - start;
            report(size, checksum);
            print(elapsed / timed);
        }

        private void serve(long size) throws java.io.IOException {
            serving = true;
            setUp(size);
            var requests = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
            for (String request; (request = requests.readLine()) != null; OUT.flush()) {
                long calls = Long.parseLong(request.strip());
                if (calls < 1) throw usage();
                firstChecksum = null;
                long cpu = cpuTime(), wall = System.nanoTime(), checksum = repeat(size, calls);
                wall = System.nanoTime() - wall;
                cpu = cpuTime() - cpu;
                OUT.append(Long.toString(checksum)).append(' ').append(Long.toString(cpu > 0 ? cpu : wall)).append(' ');
                OUT.println(wall);
            }
        }
    }

    /** Collects what a set-up has left behind and promotes its result, so that no bench call pays for either. */
    static void settle() { System.gc(); }

    private static final java.util.Map<String, Long> THREAD_TIMES = new java.util.HashMap<>();

    /** Of all threads, or 0 if the kernel does not tell. The JVM's own clock is slow to load, and coarse. */
    private static long cpuTime() {
        Thread.yield(); // Brings this thread's figure up to date.
        java.io.File[] threads = new java.io.File("/proc/self/task").listFiles();
        for (var thread : threads == null ? new java.io.File[0] : threads) {
            try (var figures = new java.io.FileInputStream(new java.io.File(thread, "schedstat"))) {
                THREAD_TIMES.put(thread.getName(), Long.valueOf(new String(figures.readNBytes(64)).split(" ")[0]));
            } catch (java.io.IOException e) {
                // A thread that has ended keeps its last figure.
            }
        }
        long total = 0;
        for (long time : THREAD_TIMES.values()) total += time;
        return total;
    }

    private static Error exit(int status, String label, byte[] message) {
        OUT.flush();
        System.err.print(label);
        System.err.writeBytes(message);
        System.err.println();
        System.exit(status);
        return new AssertionError();
    }

    private static Error stop(int status, String message) { return exit(status, "error: ", latin1(message)); }
    private static Error usage() {
        return stop(2, "expected no arguments, `N REPEATS` or `--serve N`, and counts of at least 1");
    }
    private static Error panic(String cause) { return panic(text(cause)); }
    static Error panic(Main.Str cause) { return exit(101, "panic: ", cause.value); }
    static Error unreachable() { return new AssertionError(); }

    private static byte[] latin1(String text) { return text.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1); }

    /** Each character stands for a byte. A long literal comes in pieces. */
    static Main.Str text(String... pieces) { return new Main.Str(latin1(String.join("", pieces))); }
    static Main.Str toStr(long value) { return new Main.Str(latin1(Long.toString(value))); }
    static Main.Str toStrUnsigned(long value) { return new Main.Str(latin1(Long.toUnsignedString(value))); }
    static boolean equal(Main.Str a, Main.Str b) { return java.util.Arrays.equals(a.value, b.value); }

    static Main.Str concat(Main.Str a, Main.Str b) {
        byte[] bytes = java.util.Arrays.copyOf(a.value, length((long) a.value.length + b.value.length));
        System.arraycopy(b.value, 0, bytes, a.value.length, b.value.length);
        return new Main.Str(bytes);
    }

    static Main.Str slice(byte[] bytes, long from, long to) {
        if (from < 0 || from > to || to > bytes.length) throw new ArrayIndexOutOfBoundsException();
        return new Main.Str(java.util.Arrays.copyOfRange(bytes, (int) from, (int) to));
    }

    static void print(boolean value) { print(text(Boolean.toString(value))); }
    static void print(long value) { print(toStr(value)); }
    static void print(double value) { print(toStr(value)); }

    static Main.Str toStr(double value) {
        String sign = Math.copySign(1, value) < 0 ? "-" : "";
        if (!Double.isFinite(value)) return Double.isNaN(value) ? text("nan") : text(sign, "inf");
        var rounded = new java.math.BigDecimal(value).abs().setScale(9, java.math.RoundingMode.HALF_EVEN);
        return text(sign, rounded.toPlainString());
    }

    static void print(Main.Str text) {
        if (serving) return;
        OUT.writeBytes(text.value);
        OUT.write('\n');
    }

    /** An index as Java takes it. Java's own check does the rest. */
    static int at(long index) {
        if ((int) index != index) throw new ArrayIndexOutOfBoundsException();
        return (int) index;
    }

    static int length(long length) {
        if (length < 0) throw panic("negative array length");
        if (length > Integer.MAX_VALUE) throw panic("out of memory");
        return (int) length;
    }

    static Object[] filled(long n, Object x) { var a = new Object[length(n)]; java.util.Arrays.fill(a, x); return a; }
    static byte[] repeat(byte x, long n) { var a = new byte[length(n)]; java.util.Arrays.fill(a, x); return a; }
    static int[] repeat(int x, long n) { var a = new int[length(n)]; java.util.Arrays.fill(a, x); return a; }
    static long[] repeat(long x, long n) { var a = new long[length(n)]; java.util.Arrays.fill(a, x); return a; }
    static float[] repeat(float x, long n) { var a = new float[length(n)]; java.util.Arrays.fill(a, x); return a; }
    static double[] repeat(double x, long n) { var a = new double[length(n)]; java.util.Arrays.fill(a, x); return a; }
    static boolean[] repeat(boolean x, long n) {
        var a = new boolean[length(n)]; java.util.Arrays.fill(a, x); return a;
    }

    static int toU8(double x) { return Math.max(0, Math.min(255, (int) x)); }
    static long toU64(double x) {
        return x >= 0x1p63 ? (long) (x - 0x1p63) | Long.MIN_VALUE : Math.max(0, (long) x);
    }
    // Halving keeps the lowest bit, so that the result is rounded only once.
    static float unsignedToF32(long x) { return x >= 0 ? x : 2 * (float) (x >>> 1 | x & 1); }
    static double unsignedToF64(long x) { return x >= 0 ? x : 2 * (double) (x >>> 1 | x & 1); }

    // The compiler can assume nothing about a volatile field, and reading one costs no fence.
    private static volatile int zero;
    private static final Object[] SLOT = new Object[1];

    static int opaque(int x) { return x ^ zero; }
    static long opaque(long x) { return x ^ zero; }
    static boolean opaque(boolean x) { return opaque(x ? 1 : 0) != 0; }
    static float opaque(float x) { return Float.intBitsToFloat(opaque(Float.floatToRawIntBits(x))); }
    static double opaque(double x) { return Double.longBitsToDouble(opaque(Double.doubleToRawLongBits(x))); }
    static <T> T opaque(T x) { SLOT[0] = x; return cast(SLOT[zero]); }

    @SuppressWarnings("unchecked")
    static <T> T cast(Object x) { return (T) x; }
}
