//! The arguments of a verb.
//!
//! | Word | Is |
//! |---|---|
//! | `X,Y,Z` | A position, a vector, or the block of the level that is there |
//! | `UUID/GENERATION`, `ship` | A structure, or the level's first |
//! | `STRUCTURE@X,Y,Z` | The cell that is there |
//! | Either block with `#EPOCH` | That handle, whatever is there |
//! | `UUID`, `who` | An entity, or the callback's |
//! | `this` | The callback's block or structure |

use std::str::{FromStr, SplitWhitespace};

use keel_mod_api::prelude::*;

use crate::script::Context;

pub struct Words<'a> {
    rest: SplitWhitespace<'a>,
    pub level: LevelRef,
    this: Option<Holder>,
    who: Option<EntityRef>,
}

fn parse<T: FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| format!("{word:?} is not understood").into())
}

fn several<T: FromStr, const N: usize>(word: &str) -> Result<[T; N]> {
    let all = word.split(',').map(parse).collect::<Result<Vec<T>>>()?;
    all.try_into().map_err(|_| format!("{word:?} is not {N} numbers").into())
}

fn position(word: &str) -> Result<Position> {
    several(word).map(|[x, y, z]| Position { x, y, z })
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, &Context { level, this, who, .. }: &Context) -> Self {
        Self { rest: text.split_whitespace(), level, this, who }
    }

    pub fn of(answer: &'a str) -> Self {
        Self::new(answer, &Context::new(&()))
    }

    pub fn is_empty(&self) -> bool {
        self.rest.clone().next().is_none()
    }

    pub fn word(&mut self) -> Result<&'a str> {
        Ok(self.rest.next().ok_or("a word is missing")?)
    }

    /// All the rest. `*N` stands for so many letters, and `^` for what would steer a terminal.
    pub fn text(&mut self) -> String {
        let spell = |word: &str| match word.strip_prefix('*').map(str::parse) {
            Some(Ok(length)) => "x".repeat(length),
            _ => word.replace('^', "\r\u{1b}\u{7}\u{202e}\n"),
        };
        Vec::from_iter(self.rest.by_ref().map(spell)).join(" ")
    }

    pub fn parse<T: FromStr>(&mut self) -> Result<T> {
        parse(self.word()?)
    }

    pub fn position(&mut self) -> Result<Position> {
        position(self.word()?)
    }

    pub fn vector(&mut self) -> Result<Vec3> {
        several(self.word()?).map(|[x, y, z]| Vec3 { x, y, z })
    }

    pub fn bounds(&mut self) -> Result<Aabb> {
        Ok(Aabb { min: self.vector()?, max: self.vector()? })
    }

    pub fn step(&mut self) -> Result<Step> {
        Ok(Step { translation: self.vector()?, turn: self.vector()? })
    }

    pub fn pose(&mut self) -> Result<Pose> {
        let (translation, pivot) = (self.vector()?, self.vector()?);
        let [w, x, y, z] = several(self.word()?)?;
        Ok(Pose { translation, pivot, rotation: Quat { w, x, y, z } })
    }

    pub fn holder(&mut self, host: &impl Host) -> Result<Holder> {
        let word = self.word()?;
        self.named(host, word)
    }

    fn named(&self, host: &impl Host, word: &str) -> Result<Holder> {
        Ok(match word {
            "this" => self.this.ok_or("the callback has no block")?,
            "who" => Holder::Entity(self.who.ok_or("the callback has no entity")?),
            "ship" => {
                Holder::Structure(*self.level.structures(host)?.first().ok_or("there is no ship")?)
            }
            _ if word.contains(',') => Holder::Block(self.block_named(host, word)?),
            _ => match word.split_once('/') {
                None => Holder::Entity(EntityRef { uuid: parse::<u128>(word)?.into() }),
                Some((uuid, generation)) => Holder::Structure(StructureRef {
                    uuid: parse::<u128>(uuid)?.into(),
                    generation: parse(generation)?,
                }),
            },
        })
    }

    fn block_named(&self, host: &impl Host, word: &str) -> Result<BlockRef> {
        let (space, word) = word.split_once('@').unwrap_or(("level", word));
        let space = Words { rest: space.split_whitespace(), ..*self }.space(host)?;
        let Some((at, epoch)) = word.split_once('#') else {
            let block = space.block(host, position(word)?)?;
            return Ok(block.and_then(|it| it.handle).ok_or("no block there has a handle")?);
        };
        let position = position(at)?;
        Ok(match space {
            Space::Level(level) => {
                BlockRef::Placed(LevelBlockRef { level, position, epoch: parse(epoch)? })
            }
            Space::Structure(structure) => {
                StructureCellRef { structure, position, epoch: parse(epoch)? }.into()
            }
        })
    }

    /// `level`, or a structure.
    pub fn space(&mut self, host: &impl Host) -> Result<Space> {
        match self.word()? {
            "level" => Ok(Space::Level(self.level)),
            word => match self.named(host, word)? {
                Holder::Structure(structure) => Ok(Space::Structure(structure)),
                _ => Err("that is no space".into()),
            },
        }
    }

    pub fn structure(&mut self, host: &impl Host) -> Result<StructureRef> {
        let Space::Structure(it) = self.space(host)? else { Err("that is no structure")? };
        Ok(it)
    }

    pub fn block(&mut self, host: &impl Host) -> Result<BlockRef> {
        let Holder::Block(it) = self.holder(host)? else { Err("that is no block")? };
        Ok(it)
    }

    pub fn entity(&mut self, host: &impl Host) -> Result<EntityRef> {
        let Holder::Entity(it) = self.holder(host)? else { Err("that is no entity")? };
        Ok(it)
    }

    pub fn attachments(&mut self, host: &impl Host) -> Result<Attachments> {
        match self.holder(host)? {
            Holder::Structure(structure) => Ok(structure.attachments()),
            Holder::Block(block) => Ok(block.attachments()),
            _ => Err("that has no attachments".into()),
        }
    }

    pub fn items(&mut self, host: &impl Host) -> Result<Items> {
        match self.holder(host)? {
            Holder::Entity(entity) => Ok(entity.items()),
            Holder::Block(block) => Ok(block.items()),
            _ => Err("that has no items".into()),
        }
    }
}
