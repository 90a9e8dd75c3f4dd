//! `keel render`: a picture of a build.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockTable, Build};
use keel_client::{
    Shot,
    assets::{Assets, Pack},
};

use crate::{build_file::BuildFile, output, sail::OWN_SHIP};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The picture to write
    #[arg(short, long, value_name = "PNG")]
    output: PathBuf,
    /// In pixels
    #[arg(long, default_value_t = Shot::default().size[0])]
    width: u32,
    /// In pixels
    #[arg(long, default_value_t = Shot::default().size[1])]
    height: u32,
    /// Where the camera stands: 0 is south of the build, 90 east [default: facing the longer side]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    yaw: Option<i16>,
    /// How steeply the camera looks down
    #[arg(long, value_name = "DEGREES", default_value_t = Shot::default().pitch_degrees as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=90))]
    pitch: u8,
    /// What the build rests on [default: by the shape of its underside]
    #[arg(long)]
    on: Option<Ground>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ground {
    Sea,
    Grass,
}

/// What to show, and with which resources.
#[derive(clap::Args)]
pub(crate) struct Subject {
    /// A structure file [default: Keel's own ship]
    pub build: Option<PathBuf>,
    /// Show a gallery of block models in place of a build
    #[arg(long, conflicts_with = "build")]
    pub gallery: bool,
    /// A resource pack: a folder, zip or client jar. Each overrides those before it
    #[arg(long, value_name = "PATH")]
    resources: Vec<PathBuf>,
}

impl Subject {
    pub fn load(&self) -> Result<(Build, BlockTable)> {
        if self.gallery {
            let mut table = BlockTable::vanilla();
            return Ok((keel_client::gallery(&mut table)?, table));
        }
        let file =
            self.build.as_deref().map_or_else(|| BuildFile::parse(OWN_SHIP), BuildFile::load)?;
        eprint!("{}", file.notes());
        ensure!(file.build.cells().len() > 0, "the build has no cells");
        Ok((file.build, file.table))
    }

    pub fn assets(&self) -> Result<Assets> {
        Ok(Assets::new(self.resources.iter().map(Pack::open).collect::<Result<Vec<_>, _>>()?))
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    output::check_png(&args.output).with_context(|| format!("cannot write {:?}", args.output))?;
    let (build, table) = args.subject.load()?;
    let shot = Shot {
        size: [args.width, args.height],
        yaw_degrees: args.yaw.map(f64::from),
        pitch_degrees: args.pitch.into(),
        floats: args.on.map(|ground| ground == Ground::Sea),
    };
    let picture = keel_client::photograph(&build, &table, args.subject.assets()?, &shot)?;
    picture.problems.iter().for_each(|problem| eprintln!("warning: {problem}"));

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, args.width, args.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(picture.pixels.as_flattened())?;
    output::replace(&args.output, &bytes).with_context(|| format!("cannot write {:?}", args.output))
}
