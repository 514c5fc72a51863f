//! What a table is read with, and the table once it has been read.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ActivityId, ActivityRefusal, Handlers, Row, RowSpec, Trials};
use crate::schedule::{Chain, Dates};
use crate::time::Zone;

pub const ROWS_MAX: usize = 1_000_000;

/// The parsers, the server's dates and the handlers that give a row its meaning.
#[derive(Clone, Debug)]
pub struct Rules {
    pub chain: Chain,
    pub dates: Dates,
    pub handlers: Handlers,
}

impl Rules {
    /// The built-in parsers and handlers, on a server that has neither opened nor merged.
    pub fn standard(zone: Zone) -> Rules {
        Rules { chain: Chain::standard(), dates: Dates::new(zone), handlers: Handlers::builtin() }
    }

    /// Compiles a table, or gives the first row that is bad or repeats an id.
    pub fn compile(&self, specs: &[RowSpec]) -> Result<Rows, ActivityRefusal> {
        if specs.len() > ROWS_MAX {
            return Err(ActivityRefusal::TooManyRows { rows_max: ROWS_MAX });
        }
        let (mut rows, mut trials) = (BTreeMap::new(), Trials::default());
        for spec in specs {
            if rows.insert(spec.id, self.compile_among(spec, &mut trials)?).is_some() {
                return Err(ActivityRefusal::RepeatedId { activity: spec.id });
            }
        }
        Ok(Rows(Arc::new(rows)))
    }

    pub(crate) fn compile_one(&self, spec: &RowSpec) -> Result<Row, ActivityRefusal> {
        self.compile_among(spec, &mut Trials::default())
    }

    fn compile_among(&self, spec: &RowSpec, trials: &mut Trials) -> Result<Row, ActivityRefusal> {
        Row::compile_among(spec, self, trials)
            .map_err(|cells| ActivityRefusal::BadRow { activity: spec.id, cells })
    }
}

/// Compiled rows by id. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Rows(Arc<BTreeMap<ActivityId, Row>>);

impl Rows {
    pub fn get(&self, id: ActivityId) -> Option<&Row> {
        self.0.get(&id)
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Row> {
        self.0.values()
    }
}

/// Of rows that share an id, the last is kept. [`Rules::compile`] refuses them instead.
impl FromIterator<Row> for Rows {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Rows {
        Rows(Arc::new(rows.into_iter().map(|row| (row.id(), row)).collect()))
    }
}
