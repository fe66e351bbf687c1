//! Finding an account.

use super::{Failure, Result};
use crate::{
    domain::{Account, AccountName, Caller, Code, NextAction, Operation, Problem},
    store::Store,
};

#[derive(Clone)]
pub struct Accounts(pub(super) Store);

impl Accounts {
    pub async fn all(&self) -> Result<Vec<Account>> {
        Ok(self.0.accounts().await?)
    }

    pub async fn seen_by(&self, caller: &Caller) -> Result<Vec<Account>> {
        let mut seen = self.all().await?;
        seen.retain(|account| caller.sees(&account.name));
        Ok(seen)
    }

    pub async fn get(&self, name: &AccountName) -> Result<Account> {
        self.0.account(name).await?.ok_or_else(|| no_account(name))
    }

    /// Never a later account of the same name, which may be another person's.
    pub async fn of(&self, operation: &Operation) -> Result<Account> {
        if operation.of_former_account {
            let name = &operation.account;
            let why = format!("this operation is of an earlier account `{name}`, which was removed");
            return Err(Failure::new(Code::NotFound, why));
        }
        self.get(&operation.account).await
    }

    /// The named account, or else the only one that the caller sees.
    pub async fn choose(&self, caller: &Caller, name: Option<&AccountName>) -> Result<Account> {
        if let Some(name) = name {
            return self.0.account(name).await?.filter(|_| caller.sees(name)).ok_or_else(|| no_account(name));
        }
        let mut seen = self.seen_by(caller).await?;
        let accounts: Vec<_> = seen.iter().map(|account| account.name.clone()).collect();
        match accounts.len() {
            0 => Err(Failure::new(
                Code::NotFound,
                "there is no account yet; run `airbnb-gateway account add NAME`",
            )),
            1 => Ok(seen.swap_remove(0)),
            _ => {
                Err(Problem::new(Code::InvalidRequest, "").then(NextAction::NameAccount { accounts }).into())
            }
        }
    }
}

pub fn no_account(name: &AccountName) -> Failure {
    Failure::new(Code::NotFound, format!("there is no account `{name}`"))
}
