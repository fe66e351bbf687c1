//! The grid's edit panel, whose own markup has never been seen. It is found from its controls.

use super::{Grid, controls, read};
use crate::{
    browser::Element,
    domain::{Availability, Code, Edit, Setting},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        guard::Write,
        mend::Control,
        sources::Lull,
        visit::{Watch, between_documents, missing, not_yet, only},
    },
    selectors::Entry,
};

pub struct Panel<'a> {
    grid: Grid<'a>,
    edit: &'a Edit,
}

/// The control that takes the edit's value, and Save, in a panel that covers exactly the edit's nights.
struct Form {
    control: Element,
    save: Element,
}

/// The drawn cells that say that they are selected.
struct Marks {
    count: usize,
    /// The first cell that is wrong.
    astray: Option<String>,
}

/// A wait for the panel.
struct Search<'a> {
    watch: Watch<'a>,
    lull: Lull,
    shortfall: PageError,
    /// Read straight after the selection. They allow the value to be entered, and never its Save.
    early_marks: Option<Marks>,
}

impl<'a> Panel<'a> {
    pub(in crate::pages::calendar) fn into_grid(self) -> Grid<'a> {
        self.grid
    }

    pub(super) fn of(grid: Grid<'a>, edit: &'a Edit) -> Self {
        Self { grid, edit }
    }

    /// Enters the value and reads the panel back. The panel shows before it holds text and its
    /// controls before they respond, so each shortfall is an error only once the page has settled.
    pub async fn enter(&self, write: Write) -> Result<Ready> {
        let (visit, mut search) = (self.grid.visit, self.search().await?);
        loop {
            let Form { control, save } = self.next_form(&mut search).await?;
            search.shortfall = match self.edit.setting {
                Setting::State(_) if control.disabled => {
                    controls::not_editable("the edit panel's choice is greyed out")
                }
                Setting::State(_) if !control.checked => {
                    not_yet(visit.tab.click(&control.handle).await)?;
                    differs("did not take the choice of availability")
                }
                Setting::Price(price) if !self.is_held_by(&control) || save.disabled => {
                    controls::type_price(visit, &control, price).await?;
                    differs("did not take the approved price")
                }
                _ if save.disabled => differs("kept Save disabled"),
                setting => {
                    if let Setting::State(state) = setting {
                        visit.remember(Control::choosing(state), &control);
                    }
                    visit.remember(Control::Save, &save);
                    return match self.grid.known.entered.is_empty() {
                        true => Ready::at(visit, save, write).await,
                        false => Ready::under_notices(visit, save, write).await,
                    };
                }
            };
        }
    }

    /// Finds the radios and Save, and reads the panel back, without touching any. Tells whether it has a price too.
    pub(in crate::pages::calendar) async fn find_controls(self) -> Result<bool> {
        let (visit, mut search) = (self.grid.visit, self.search().await?);
        loop {
            let Form { control, save } = self.next_form(&mut search).await?;
            // Only now: in a panel that fills during a look, a radio is found by its words and its hook is missed.
            controls::radio(visit, Availability::Blocked).await?;
            if let Some(open) = controls::radio(visit, Availability::Open).await? {
                visit.remember(Control::Available, &open);
                visit.remember(Control::Blocked, &control);
                visit.remember(Control::Save, &save);
                return Ok(price_field(visit).await.is_ok_and(|field| field.is_some()));
            }
            search.shortfall = missing(visit.pack.entry("panel.available"), "reading the edit panel").into();
        }
    }

    async fn search(&self) -> Result<Search<'a>> {
        let early_marks = Some(self.marks().await?).filter(|marks| marks.count > 0 && marks.astray.is_none());
        Ok(Search {
            watch: self.grid.visit.watch(),
            lull: Lull::default(),
            shortfall: self.absence(),
            early_marks,
        })
    }

    /// Fails with the last shortfall once the page has settled.
    async fn next_form(&self, search: &mut Search<'_>) -> Result<Form> {
        while search.watch.again().await? && !search.lull.has_settled(self.grid.visit) {
            match self.form(&mut search.early_marks).await? {
                Ok(form) => return Ok(form),
                Err(lacking) => search.shortfall = lacking,
            }
        }
        Err(std::mem::replace(&mut search.shortfall, self.absence()))
    }

    fn is_held_by(&self, control: &Element) -> bool {
        match self.edit.setting {
            Setting::State(_) => control.checked,
            Setting::Price(price) => controls::shows(&control.value, price),
        }
    }

    fn entry(&self) -> &Entry {
        let pack = &self.grid.visit.pack;
        match self.edit.setting {
            Setting::State(state) => controls::radio_entries(pack, state).0,
            Setting::Price(_) => pack.entry("panel.price"),
        }
    }

    fn absence(&self) -> PageError {
        missing(self.entry(), "waiting for the edit panel").into()
    }

    /// The inner error says what the panel still lacks.
    async fn form(&self, early_marks: &mut Option<Marks>) -> Result<Result<Form>> {
        let (visit, pack) = (self.grid.visit, &self.grid.visit.pack);
        let control = match self.edit.setting {
            Setting::State(state) => controls::radio(visit, state).await?,
            Setting::Price(_) => price_field(visit).await?,
        };
        let Some(control) = control else { return Ok(Err(self.absence())) };
        let ancestors = around(visit, &control).await?;
        let Some(panel) = ancestors.last() else { return Ok(Err(self.absence())) };
        let early_marks = early_marks.take().filter(|_| !self.is_held_by(&control));
        let (difference, save) =
            tokio::join!(self.difference(panel, early_marks), save_button(visit, &ancestors));
        if let Some(difference) = difference? {
            return Ok(Err(differs(&difference)));
        }
        Ok(match save? {
            Some(save) => Ok(Form { control, save }),
            None => {
                let lacking = missing(pack.entry("panel.save"), "looking for Save");
                Err(visit.lacking_words(pack.entry("language.calendar"), lacking).await)
            }
        })
    }

    /// The panel and the cells may each show the selection. One must, and neither may show another.
    async fn difference(&self, panel: &Element, marks: Option<Marks>) -> Result<Option<String>> {
        let (visit, pack) = (self.grid.visit, &self.grid.visit.pack);
        let (fields, Marks { count: marked, astray }) =
            tokio::try_join!(visit.within(&panel.handle, pack.entry("panel.field")), async {
                match marks {
                    Some(marks) => Ok(marks),
                    None => self.marks().await,
                }
            })?;
        let texts = fields.iter().map(|field| field.value.as_str()).chain(panel.text.lines());
        let by_dates = read::names_nights(pack, texts, self.edit.nights);
        let count =
            pack.entry("panel.listing_count").captures(&panel.text).and_then(|found| found.name("count"));
        Ok(if by_dates == Some(false) || by_dates.is_none() && marked == 0 {
            Some("did not show exactly the approved nights".into())
        } else if count.is_some_and(|count| count.as_str() != self.edit.listings().count().to_string()) {
            Some("covered another number of listings".into())
        } else {
            astray.filter(|_| marked > 0).map(|astray| format!("opened, but on the grid {astray}"))
        })
    }

    async fn marks(&self) -> Result<Marks> {
        let pack = &self.grid.visit.pack;
        let drawn = read::grid_cells(pack, &self.grid.drawn_cells().await?);
        let marks = Vec::from_iter(drawn.cells.iter().filter_map(|(cell, label)| {
            let (_, title) = drawn.titles.iter().find(|(id, _)| *id == cell.listing_id)?;
            Some((cell, read::is_selected(pack, label, title)?))
        }));
        let astray =
            marks.iter().find(|(cell, marked)| *marked != self.edit.names(&cell.listing_id, cell.date));
        let astray = astray.map(|(cell, marked)| {
            let state = if *marked { "is selected too" } else { "is not selected" };
            format!("{} on listing {} {state}", cell.date, cell.listing_id)
        });
        Ok(Marks { count: marks.iter().filter(|(_, marked)| *marked).count(), astray })
    }
}

async fn price_field(visit: &Visit) -> Result<Option<Element>> {
    let pack = &visit.pack;
    match controls::named(visit, pack.entry("panel.field"), pack.entry("price_form.name")).await? {
        None => visit.single(pack.entry("panel.price")).await,
        named => Ok(named),
    }
}

/// A control's ancestors, nearest first. The largest that leaves out the cells is the last, and is the panel.
pub(in crate::pages::calendar) async fn around(visit: &Visit, control: &Element) -> Result<Vec<Element>> {
    let cells = visit.pack.entry("grid.any_cell").filled(&[]);
    between_documents(visit.tab.ancestors(&control.handle, &cells).await)
}

/// The Save nearest the control: rule-set cards can have their own.
pub(in crate::pages::calendar) async fn save_button(
    visit: &Visit,
    ancestors: &[Element],
) -> Result<Option<Element>> {
    let save = visit.pack.entry("panel.save");
    for scope in ancestors {
        let mut buttons = visit.within(&scope.handle, visit.pack.entry("panel.button")).await?;
        buttons.retain(|button| button.visible);
        let buttons = controls::called(buttons, save);
        if !buttons.is_empty() {
            return only(save, buttons);
        }
    }
    Ok(None)
}

fn differs(what: &str) -> PageError {
    PageError::new(Code::ReadBackDiffers, format!("the edit panel {what}"))
}
