//! `monobox translate`: a program as C++, C#, Go, Java or Rust source.

use std::path::PathBuf;
use std::process::ExitCode;

use monobox_translate::{Form, Language, translate};

use crate::source::SourceArgs;
use crate::{Outcome, exit, files, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox translate mine.gen --to cpp -o out     Then: g++ -std=c++20 -O2 out/main.cpp -o mine
  monobox translate mine.gen --to csharp -o out  Then: dotnet run -c Release -p:PublishAot=false out/Main.cs
  monobox translate mine.gen --to go -o out      Then: go build -o mine out/main.go
  monobox translate mine.gen --to java -o out    Then: javac out/Main.java && java -cp out Main
  monobox translate mine.gen --to rust -o out    Then: rustc --edition 2021 -O out/main.rs -o mine";

/// Write a program as C++, C#, Go, Java or Rust source that acts as its executable does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,

    /// The language to write
    #[arg(long, value_name = "LANGUAGE")]
    to: Target,

    /// Copy out each instance, so that no type parameter is left
    #[arg(long)]
    expand: bool,

    /// The folder to write into; it is made if need be
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// main.cpp, in C++20
    #[value(alias = "c++")]
    Cpp,
    /// Main.cs, for .NET 9 or later
    #[value(aliases = ["c#", "cs"])]
    Csharp,
    /// main.go, in Go 1.21
    Go,
    /// Main.java, in Java 17
    Java,
    /// main.rs, in Rust 2021
    Rust,
}

pub fn run(args: Args) -> Outcome {
    let language = match args.to {
        Target::Cpp => Language::Cpp,
        Target::Csharp => Language::CSharp,
        Target::Go => Language::Go,
        Target::Java => Language::Java,
        Target::Rust => Language::Rust,
    };
    let loaded = args.source.load()?;
    let form = if args.expand { Form::Expanded } else { Form::Generic };
    let text = translate(&loaded.program, language, form).map_err(exit::refusal)?;
    let path = args.out.join(language.file_name());
    loaded.check_output(&path)?;
    files::create_folder(&args.out)?;
    files::write(&path, text)?;
    terminal::note(format_args!("wrote {}", path.display()));
    Ok(ExitCode::SUCCESS)
}
