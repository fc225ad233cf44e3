
namespace Support
{
    using System;
    using System.Diagnostics;
    using System.Globalization;
    using System.IO;
    using System.Runtime.CompilerServices;
    using System.Text;
    using System.Threading;

    /// <summary>The value <c>()</c>.</summary>
    public readonly struct Unit;

    /// <summary>A program's entry points. Any of them may be missing.</summary>
    public sealed class Entry
    {
        private const int StackBytes = 256 << 20;
        private long? firstChecksum;

        public Action Main { get; init; }
        public Action<long> SetUp { get; init; }
        public Func<long, long> Bench { get; init; }
        public long N { get; init; }
        public long? Expected { get; init; }

        public void Start(string[] arguments) => new Thread(() => Run(arguments), StackBytes).Start();

        private void Run(string[] arguments)
        {
            try { Dispatch(arguments); }
            catch (IndexOutOfRangeException) { throw Rt.Panic("index out of bounds"u8); }
            catch (DivideByZeroException) { throw Rt.Panic("division by zero"u8); }
            catch (OutOfMemoryException) { throw Rt.Panic("out of memory"u8); }
            catch (IOException) { throw Rt.Stop(1, "cannot use standard input or output"); }
        }

        private void Dispatch(string[] arguments)
        {
            switch (arguments)
            {
                case [] when Main != null: Main(); break;
                case []: Prepare(N); Report(N, Repeat(N, 1)); break;
                case ["--serve", var size]: Serve(Number(size)); break;
                case [var size, var repeats]: Time(Number(size), Count(repeats)); break;
                default: throw Usage();
            }
        }

        private static Exception Usage() =>
            Rt.Stop(2, "expected no arguments, `N REPEATS` or `--serve N`, and counts of at least 1");

        private static long Number(string text) =>
            long.TryParse(text, NumberStyles.Integer, NumberFormatInfo.InvariantInfo, out long n) ? n : throw Usage();

        private static long Count(string text) => Number(text) is >= 1 and var count ? count : throw Usage();

        private static long Nanoseconds(long since) => (long)((Stopwatch.GetTimestamp() - since) * (1e9 / Stopwatch.Frequency));

        private void Prepare(long size)
        {
            if (Bench == null) throw Rt.Stop(2, "the program has no `#[bench]` function to call");
            if (SetUp == null) return;
            SetUp(size);
            // Two collections take the input to the oldest generation, so that no bench call pays for moving it.
            GC.Collect();
            GC.Collect();
        }

        /// <summary>Calls the bench function so many times, and returns its checksum.</summary>
        private long Repeat(long size, long calls)
        {
            long checksum = 0;
            for (long call = 0; call < calls; call++)
            {
                checksum = Bench(Rt.Opaque(size));
                firstChecksum ??= checksum;
                if (checksum != firstChecksum) throw Rt.Stop(1, "the checksum changed between calls");
            }
            return checksum;
        }

        private void Report(long size, long checksum)
        {
            Rt.Print(checksum);
            if (Expected != null && size == N && checksum != Expected)
            {
                throw Rt.Stop(1, "the checksum is not what `expect` says");
            }
        }

        private void Time(long size, long repeats)
        {
            Prepare(size);
            Repeat(size, repeats / 2);
            long timed = repeats - repeats / 2, start = Stopwatch.GetTimestamp();
            long checksum = Repeat(size, timed), elapsed = Nanoseconds(start);
            Report(size, checksum);
            Rt.Print(elapsed / timed);
        }

        private void Serve(long size)
        {
            Rt.DiscardsOutput = true;
            Prepare(size);
            using var requests = new StreamReader(Console.OpenStandardInput());
            while (requests.ReadLine() is { } request)
            {
                long calls = Count(request);
                firstChecksum = null;
                TimeSpan before = Environment.CpuUsage.TotalTime;
                long start = Stopwatch.GetTimestamp(), checksum = Repeat(size, calls), wall = Nanoseconds(start);
                long cpu = (long)(Environment.CpuUsage.TotalTime - before).TotalNanoseconds;
                // The CPU clock counts microseconds.
                string answer = string.Create(NumberFormatInfo.InvariantInfo, $"{checksum} {(cpu > 0 ? cpu : wall)} {wall}");
                Rt.WriteLine(Rt.Ascii(answer));
            }
        }
    }

    /// <summary>Gen's built-ins, where C# has no operator for them. A <c>str</c> comes and goes as its bytes.</summary>
    public static class Rt
    {
        private const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        private static readonly Stream Output = Console.OpenStandardOutput();

        internal static bool DiscardsOutput { get; set; }

        /// <summary>Keeps no buffer, since .NET ends a process whose stack overflows without running any of its code.</summary>
        internal static void WriteLine(byte[] text) => Output.Write(Concat(text, "\n"u8));

        private static Exception Exit(int status, byte[] message)
        {
            Console.OpenStandardError().Write(Concat(message, "\n"u8));
            Environment.Exit(status);
            return Unreachable();
        }

        internal static Exception Stop(int status, string message) => Exit(status, Ascii("error: " + message));
        public static Exception Panic(ReadOnlySpan<byte> cause) => Exit(101, Concat("panic: "u8, cause));
        public static Exception Unreachable() => new UnreachableException();

        public static void Print(byte[] text) { if (!DiscardsOutput) WriteLine(text); }
        public static void Print(bool value) => Print(Ascii(value ? "true" : "false"));
        public static void Print(long value) => Print(ToStr(value));
        public static void Print(ulong value) => Print(ToStr(value));
        public static void Print(double value) => Print(ToStr(value));

        internal static byte[] Ascii(string text) => Encoding.ASCII.GetBytes(text);

        public static byte[] ToStr(long value)
        {
            Span<byte> digits = stackalloc byte[20];
            value.TryFormat(digits, out int length, default, NumberFormatInfo.InvariantInfo);
            return digits[..length].ToArray();
        }

        public static byte[] ToStr(ulong value) =>
            value <= long.MaxValue ? ToStr((long)value) : Ascii(value.ToString(NumberFormatInfo.InvariantInfo));

        public static byte[] ToStr(double value)
        {
            if (!double.IsFinite(value)) return Ascii(double.IsNaN(value) ? "nan" : value < 0 ? "-inf" : "inf");
            if (Math.Abs(value) * 1024 % 2 != 1) return Ascii(value.ToString("F9", NumberFormatInfo.InvariantInfo));
            // Only an odd multiple of 1/1024 lies halfway between two results. It ends in 25 or 75, and C takes the even digit.
            string exact = value.ToString("F10", NumberFormatInfo.InvariantInfo);
            return Ascii(exact[..^2] + (exact[^2] == '2' ? "2" : "8"));
        }

        public static bool Equal(byte[] a, byte[] b) => a.AsSpan().SequenceEqual(b);

        public static byte[] Concat(ReadOnlySpan<byte> a, ReadOnlySpan<byte> b)
        {
            var bytes = new byte[Length((long)a.Length + b.Length)];
            a.CopyTo(bytes);
            b.CopyTo(bytes.AsSpan(a.Length));
            return bytes;
        }

        public static byte[] Slice(byte[] bytes, long from, long to)
        {
            if (from < 0 || from > to || to > bytes.Length) throw Panic("index out of bounds"u8);
            return bytes.AsSpan((int)from, (int)(to - from)).ToArray();
        }

        [MethodImpl(Inline)]
        private static int Length(long length) => (ulong)length <= int.MaxValue ? (int)length : throw BadLength(length);

        private static Exception BadLength(long length) => Panic(length < 0 ? "negative array length"u8 : "out of memory"u8);

        // These are inlined so that an array is made where its type is known, as it would be if `new` stood there.
        [MethodImpl(Inline)]
        public static T[] Filled<T>(long length, T value)
        {
            var array = new T[Length(length)];
            array.AsSpan().Fill(value);
            return array;
        }

        [MethodImpl(Inline)] public static T[] Repeat<T>(T value, long length) => Filled(length, value);
        [MethodImpl(Inline)] public static T[] Empty<T>() => new T[0];

        // .NET throws where the least integer is divided by -1.
        [MethodImpl(Inline)] public static int Div(int a, int b) => b == -1 ? -a : a / b;
        [MethodImpl(Inline)] public static int Rem(int a, int b) => b == -1 ? 0 : a % b;
        [MethodImpl(Inline)] public static long Div(long a, long b) => b == -1 ? -a : a / b;
        [MethodImpl(Inline)] public static long Rem(long a, long b) => b == -1 ? 0 : a % b;
        // C# rejects a constant divisor of zero, which Gen leaves to run time.
        [MethodImpl(Inline)] public static ulong Div(ulong a, ulong b) => a / b;
        [MethodImpl(Inline)] public static ulong Rem(ulong a, ulong b) => a % b;

        // Since .NET 9 these casts saturate, but not where the C# compiler folds a constant.
        [MethodImpl(Inline)] public static byte ToU8(double x) => (byte)Math.Clamp((int)x, 0, 255);
        [MethodImpl(Inline)] public static int ToI32(double x) => (int)x;
        [MethodImpl(Inline)] public static long ToI64(double x) => (long)x;
        [MethodImpl(Inline)] public static ulong ToU64(double x) => (ulong)x;

        // Halving keeps the lowest bit, so that the result is rounded only once.
        [MethodImpl(Inline)] public static float ToF32(ulong x) => (long)x >= 0 ? (long)x : 2 * (float)(long)(x >> 1 | x & 1);

        [MethodImpl(Inline)]
        public static ulong ToBits(double x) => double.IsNaN(x) ? 0x7ff8000000000000 : BitConverter.DoubleToUInt64Bits(x);

        [MethodImpl(MethodImplOptions.NoInlining)] public static T Opaque<T>(T x) => x;
    }
}
