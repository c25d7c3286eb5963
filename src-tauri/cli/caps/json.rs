//! `capdeck json`: a jq filter, so that a cap's bash needs no jq.

use std::io::{self, BufWriter, Read, Write};

use clap::Args;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data, unwrap_valr};
use jaq_json::write::Pp;
use jaq_json::{Val, read, write};

/// What jq has and jaq's library leaves to its own command.
const EXTRAS: &str = r#"
    def IN(source): . as $value | any(source; . == $value);
    def leaf_paths: paths(scalars);
    def @csv: map(if isstring then "\"\(gsub("\""; "\"\""))\"" elif . == null then "" else tojson end) | join(",");
    def @tsv: map(if isstring then gsub("\\\\"; "\\\\") | gsub("\t"; "\\t") | gsub("\n"; "\\n") | gsub("\r"; "\\r")
        elif . == null then "" else tojson end) | join("\t");
"#;

#[derive(Args)]
pub struct Json {
    /// A jq filter
    filter: String,
    /// Print strings without quotes
    #[arg(short, long)]
    raw_output: bool,
    /// Read no input
    #[arg(short, long)]
    null_input: bool,
    /// Read lines of text; with -s, an array of them
    #[arg(short = 'R', long)]
    raw_input: bool,
    /// Read all values into one array
    #[arg(short, long)]
    slurp: bool,
    /// Exit with 1 if the last output is false or null, and with 4 if there is none
    #[arg(short, long)]
    exit_status: bool,
    /// Print one value per line (the default)
    #[arg(short, long)]
    compact_output: bool,
    /// Print over several lines, indented by N spaces
    #[arg(long, value_name = "N")]
    indent: Option<u8>,
    /// Set $NAME to a string
    #[arg(long, num_args = 2, value_names = ["NAME", "TEXT"], allow_hyphen_values = true)]
    arg: Vec<String>,
    /// Set $NAME to a JSON value
    #[arg(long, num_args = 2, value_names = ["NAME", "JSON"], allow_hyphen_values = true)]
    argjson: Vec<String>,
}

impl Json {
    /// The exit status, or the message with which to fail.
    pub fn run(self) -> Result<u8, String> {
        let (names, values): (Vec<String>, Vec<Val>) = self.variables()?.into_iter().unzip();
        let arena = Arena::default();
        let extras = load::parse(EXTRAS, |parser| parser.defs()).unwrap_or_default();
        let loader =
            Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(extras));
        let modules =
            loader.load(&arena, File { code: self.filter.as_str(), path: () }).map_err(syntax_error)?;
        let filter = Compiler::default()
            .with_funs(jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()))
            .with_global_vars(names.iter().map(String::as_str))
            .compile(modules)
            .map_err(|errors| {
                let names: Vec<&str> =
                    errors.iter().flat_map(|(_, all)| all).map(|(name, _)| *name).collect();
                format!("The filter uses what is not defined: {}", names.join(", "))
            })?;

        let mut output = BufWriter::new(io::stdout().lock());
        let mut status = 4;
        for input in self.inputs()? {
            let context = Ctx::<data::JustLut<Val>>::new(&filter.lut, Vars::new(values.clone()));
            for value in filter.id.run((context, input)).map(unwrap_valr) {
                let value = value.map_err(|error| format!("The filter failed: {error}"))?;
                status = u8::from(matches!(value, Val::Null | Val::Bool(false)));
                match self.print(&mut output, &value) {
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(0),
                    printed => printed.map_err(|error| error.to_string())?,
                }
            }
        }
        Ok(if self.exit_status { status } else { 0 })
    }

    fn variables(&self) -> Result<Vec<(String, Val)>, String> {
        let texts = self.arg.chunks(2).map(|pair| Ok((format!("${}", pair[0]), pair[1].clone().into())));
        let values = self.argjson.chunks(2).map(|pair| {
            let value = read::parse_single(pair[1].as_bytes());
            Ok((format!("${}", pair[0]), value.map_err(|error| format!("--argjson {}: {error}", pair[0]))?))
        });
        let environment = std::env::vars_os().map(|(name, value)| {
            (Val::utf8_str(name.into_encoded_bytes()), Val::utf8_str(value.into_encoded_bytes()))
        });
        texts.chain(values).chain([Ok(("$ENV".into(), Val::obj(environment.collect())))]).collect()
    }

    fn inputs(&self) -> Result<Vec<Val>, String> {
        if self.null_input {
            return Ok(vec![Val::Null]);
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let values: Vec<Val> = if self.raw_input {
            String::from_utf8_lossy(bytes).lines().map(|line| line.to_owned().into()).collect()
        } else {
            let values = read::parse_many(bytes).collect::<Result<_, _>>();
            values.map_err(|error| format!("The input is not JSON: {error}"))?
        };
        Ok(if self.slurp { vec![values.into_iter().collect()] } else { values })
    }

    fn print(&self, output: &mut impl Write, value: &Val) -> io::Result<()> {
        let indent = self.indent.filter(|width| *width > 0 && !self.compact_output);
        let style = Pp {
            indent: indent.map(|width| " ".repeat(width.into())),
            sep_space: indent.is_some(),
            sort_keys: true,
            ..Pp::default()
        };
        match value.try_as_utf8_bytes_owned() {
            Ok(text) if self.raw_output => output.write_all(&text)?,
            _ => write::write(output, &style, 0, value)?,
        }
        writeln!(output)
    }
}

fn syntax_error(errors: load::Errors<&str, ()>) -> String {
    let describe = |expected: &str, found: &str| match found {
        "" => format!("expected {expected} at its end"),
        found => format!("expected {expected} at `{found}`"),
    };
    let first = errors.iter().find_map(|(_, error)| match error {
        load::Error::Lex(all) => all.first().map(|(expected, found)| describe(expected.as_str(), found)),
        load::Error::Parse(all) => all.first().map(|(expected, found)| describe(expected.as_str(), found)),
        load::Error::Io(all) => all.first().map(|(_, cause)| cause.clone()),
    });
    format!("The filter does not parse: {}", first.unwrap_or_default())
}
