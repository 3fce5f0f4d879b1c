use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use porsa::evaluation::QuestionFiles;
use porsa::{Cluster, Date, Device, Filter, Options, Precision, Query};

use super::archive::RemoveArguments;
use super::ask::{AskArguments, ClassifyArguments, ReadArguments, SearchArguments};
use super::crawl::{CrawlArguments, ExtractArguments};
use super::dataset::DatasetCommand;
use super::eval::EvalArguments;
use super::import::ImportArguments;
use super::model::ModelCommand;
use super::serve::ServeArguments;
use super::timeline::TimelineArguments;
use super::train::TrainArguments;

/// Answers Persian questions from a news archive, with dated, quoted evidence
#[derive(Parser)]
#[command(version, after_help = "Example:\n  porsa import news.jsonl.gz\n  porsa ask \"قیمت سکه چقدر شد؟\"")]
pub struct Arguments {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The archive's folder [default: porsa in the platform's data folder]
    #[arg(long, global = true, env = "PORSA_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// A model folder to use in place of the shipped model
    #[arg(long, global = true, env = "PORSA_MODEL", value_name = "DIR")]
    model: Option<PathBuf>,
    /// A published model to rerank with, by Hub id or folder
    #[arg(long, global = true, value_name = "ID|DIR")]
    reranker: Option<String>,
    /// A published model to read with, by Hub id or folder
    #[arg(long, global = true, value_name = "ID|DIR")]
    reader: Option<String>,
    /// Where the model runs
    #[arg(long, global = true, default_value = "auto")]
    device: DeviceName,
    /// The model's arithmetic [default: int8 on the CPU, f16 on a GPU]
    #[arg(long, global = true)]
    precision: Option<PrecisionName>,
    /// How many threads to work on [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Keep an OpenSearch cluster in step, and answer from it; commas part its nodes
    #[arg(long, global = true, env = "PORSA_OPENSEARCH", hide_env_values = true, value_name = "URL")]
    opensearch: Option<String>,
    /// Certificates to trust for OpenSearch in place of the system's, in PEM
    #[arg(long, global = true, env = "PORSA_OPENSEARCH_CA", value_name = "FILE")]
    opensearch_ca: Option<PathBuf>,
    /// The shards of a new OpenSearch index [default: one for each data node]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=256))]
    shards: Option<u32>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Answer a question from the archive
    #[command(after_help = "Example:\n  porsa ask \"قیمت سکه چقدر شد؟\" --from 1399/04 --to 1399/05 --source isna")]
    Ask(AskArguments),
    /// Answer a question from one given text
    #[command(after_help = "Example:\n  porsa read \"کجا باران بارید؟\" --context \"دیشب در رشت باران بارید.\"")]
    Read(ReadArguments),
    /// Show how an answer changes over time
    #[command(after_help = "Example:\n  porsa timeline \"قیمت سکه طرح جدید چقدر بود؟\" --from 1399 --to 1399")]
    Timeline(TimelineArguments),
    /// Find passages by their words; words in quotes must stand together
    #[command(after_help = "Example:\n  porsa search '\"برنج خارجی\" تعرفه' -k 5")]
    Search(SearchArguments),
    /// Say what kind of answer a question wants
    #[command(after_help = "Example:\n  porsa classify \"پایتخت تاجیکستان کجاست؟\"")]
    Classify(ClassifyArguments),
    /// Answer over HTTP, with a web page
    #[command(after_help = "Example:\n  porsa serve --crawl hamshahri,yjc --every 15m")]
    Serve(ServeArguments),
    /// Add articles from JSON, CSV, xlsx, Hamshahri XML, SQuAD, text files or saved pages
    #[command(
        after_help = "Examples:\n  porsa import news/*.jsonl.gz\n  porsa import old.csv --encoding windows-1256 --column body=matn --dry-run"
    )]
    Import(ImportArguments),
    /// Erase articles by id, source or date; a crawl will not bring them back
    #[command(after_help = "Example:\n  porsa remove --source yjc --to 1398 --dry-run")]
    Remove(RemoveArguments),
    /// Add the articles of news sites, once or on a schedule
    #[command(
        after_help = "Examples:\n  porsa crawl hamshahri yjc --every 15m\n  porsa crawl hamshahri --from 1403/01/01 --to 1403/06/31"
    )]
    Crawl(CrawlArguments),
    /// Print the article in a saved page
    #[command(after_help = "Example:\n  porsa extract page.html --url https://www.yjc.ir/fa/news/9042181")]
    Extract(ExtractArguments),
    /// Print every article as JSON Lines
    #[command(after_help = "Example:\n  porsa export | gzip > archive.jsonl.gz")]
    Export,
    /// Print one article, with its earlier revisions
    #[command(after_help = "Example:\n  porsa show isna.ir/99010100146")]
    Show {
        /// The article's id, as `ask` and `search` give it
        id: String,
    },
    /// Count the archive's articles and passages
    #[command(after_help = "Example:\n  porsa status --json")]
    Status,
    /// Bring the index up to the archive
    #[command(after_help = "Example:\n  porsa index --rebuild")]
    Index {
        /// Build it anew
        #[arg(long)]
        rebuild: bool,
    },
    /// Train a model to rank and read
    #[command(after_help = "Example:\n  porsa train --squad train.json --dev-squad dev.json --out my-model")]
    Train(TrainArguments),
    /// Score reading, or the whole pipeline, on labelled questions
    #[command(
        after_help = "Example:\n  porsa eval --squad dev.json --questions dev.jsonl --compare my-model --out results"
    )]
    Eval(EvalArguments),
    /// Build a question set with a team, or study one
    #[command(subcommand, after_help = "Example:\n  porsa dataset annotate")]
    Dataset(DatasetCommand),
    /// Export, blend, calibrate or time the model
    #[command(subcommand, after_help = "Example:\n  porsa model export porsa-model")]
    Model(ModelCommand),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  porsa completions bash > ~/.local/share/bash-completion/completions/porsa")]
    Completions { shell: clap_complete::Shell },
    /// Write the man pages to a folder
    #[command(after_help = "Example:\n  porsa man ~/.local/share/man/man1")]
    Man {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct QueryArguments {
    /// The most results to give [default: 3 answers, or 10 hits]
    #[arg(short, value_name = "N")]
    k: Option<usize>,
    /// Take questions from JSON Lines (- is standard input), and print a JSON line for each
    #[arg(long, value_name = "FILE", conflicts_with = "question")]
    pub batch: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct FilterArguments {
    /// Only articles from this day, month or year on, Jalali or Gregorian
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// Only articles up to the end of this day, month or year
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
    /// Only this publisher's articles; may be repeated
    #[arg(long, value_name = "NAME")]
    source: Vec<String>,
    /// The day that «دیروز» and «الان» count from; later articles are left out
    #[arg(long, value_name = "DATE")]
    today: Option<Date>,
}

#[derive(Args)]
#[group(required = true)]
pub struct LabelledFiles {
    /// SQuAD 1.1 or 2.0 files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    squad: Vec<PathBuf>,
    /// JSON Lines of questions over the archive, with "question", "answers" and "article"
    #[arg(long, value_name = "FILE", num_args = 1..)]
    questions: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Auto,
    Cpu,
    Cuda,
}

#[derive(Clone, Copy, ValueEnum)]
enum PrecisionName {
    Int8,
    F16,
    F32,
}

impl Globals {
    pub fn options(&self) -> Options {
        let device = match self.device {
            DeviceName::Auto => Device::Auto,
            DeviceName::Cpu => Device::Cpu,
            DeviceName::Cuda => Device::Cuda,
        };
        let precision = self.precision.map(|name| match name {
            PrecisionName::Int8 => Precision::Int8,
            PrecisionName::F16 => Precision::F16,
            PrecisionName::F32 => Precision::F32,
        });
        let opensearch = self.opensearch.clone().filter(|urls| !urls.is_empty()).map(|urls| Cluster {
            urls,
            credentials: std::env::var("PORSA_OPENSEARCH_AUTH").ok().filter(|text| !text.is_empty()),
            certificates: self.opensearch_ca.clone(),
            shards: self.shards,
        });
        Options {
            model: self.model.clone(),
            reranker: self.reranker.clone(),
            reader: self.reader.clone(),
            device,
            precision,
            opensearch,
        }
    }
}

impl QueryArguments {
    pub fn query(&self, question: Option<&String>, filter: &FilterArguments) -> Query {
        let mut query = Query::new(question.cloned().unwrap_or_default());
        query.k = self.k;
        query.filter = filter.filter();
        query
    }
}

impl FilterArguments {
    pub fn filter(&self) -> Filter {
        Filter { from: self.from, to: self.to, today: self.today, sources: self.source.clone() }
    }
}

impl From<LabelledFiles> for QuestionFiles {
    fn from(LabelledFiles { squad, questions }: LabelledFiles) -> Self {
        Self { squad, questions }
    }
}
