//! Who may sign for an amendment, and whether one of them stands behind the pull request.

use crate::evidence::text::{listed, pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepositoryAccess {
    /// Or it could not be told.
    Read,
    Write,
    Admin,
}

#[derive(Clone, Debug)]
pub struct Account {
    pub login: String,
    pub is_a_bot: bool,
    pub access: RepositoryAccess,
}

/// The accounts that stand behind a pull request's head commit.
#[derive(Clone, Debug, Default)]
pub struct Backers {
    pub author: Option<Account>,
    /// Who caused this run, as by pushing to the author's branch.
    pub sender: Option<Account>,
    /// Those whose latest review approves the head commit.
    pub approvers: Vec<Account>,
    /// Why the reviews or somebody's access could not be read.
    pub unread: Option<String>,
}

/// Who may sign, besides an admin.
pub enum Signers {
    Owners(Vec<String>),
    Writers,
    OnlyAdmins,
}

impl Signers {
    /// A team or a plain name cannot be checked with a workflow's token.
    pub fn of_owner(owner: Option<&str>) -> Self {
        let handle = pattern!(r"([\w+-]?)(@[A-Za-z0-9][A-Za-z0-9_-]*)(/?\w)?");
        let words = owner.unwrap_or_default().split_whitespace();
        let handles = words.filter(|word| !word.contains("://"));
        let handles = handles.flat_map(|word| handle.captures_iter(word));
        // `ann@example.com` is an address, and `@acme/billing` a team.
        let logins = handles.filter(|handle| handle[1].is_empty() && handle.get(3).is_none());
        match Vec::from_iter(logins.map(|login| login[2].to_owned())) {
            logins if logins.is_empty() => Self::Writers,
            logins => Self::Owners(logins),
        }
    }

    fn include(&self, account: &Account) -> bool {
        let is_named = |owner: &String| owner[1..].eq_ignore_ascii_case(&account.login);
        let is_one = match self {
            Self::Owners(owners) => owners.iter().any(is_named),
            Self::Writers => account.access == RepositoryAccess::Write,
            Self::OnlyAdmins => false,
        };
        !account.is_a_bot && (is_one || account.access == RepositoryAccess::Admin)
    }

    /// The login of one of them who stands behind the change.
    pub fn signature(&self, backers: &Backers) -> Option<String> {
        let is_the_authors_own = backers.sender.iter().all(|sender| self.include(sender));
        let author = backers.author.iter().filter(|_| is_the_authors_own);
        let mut accounts = backers.approvers.iter().chain(author);
        let signer = accounts.find(|account| self.include(account))?;
        Some(signer.login.clone())
    }

    /// Whose approval is awaited.
    pub fn awaited(&self, backers: &Backers) -> String {
        let who = match self {
            Self::Owners(owners) => format!("{} or an admin", listed(owners)),
            Self::Writers => "a person with write access".into(),
            Self::OnlyAdmins => "an admin".into(),
        };
        let reason = format!("the amendment waits for {who} to approve the latest commit");
        match &backers.unread {
            Some(cause) => format!("{reason}; {cause}"),
            None => reason,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{RepositoryAccess::*, *};

    fn account(login: &str, access: RepositoryAccess) -> Account {
        Account {
            login: login.into(),
            is_a_bot: login.ends_with("[bot]"),
            access,
        }
    }

    #[test]
    fn who_may_approve() {
        let owner = |owner| Signers::of_owner(Some(owner));
        for (signers, login, access, signs) in [
            (Signers::of_owner(None), "ann", Write, true),
            (Signers::of_owner(None), "ann", Read, false),
            (Signers::of_owner(None), "app[bot]", Admin, false),
            (owner("@acme/billing"), "ann", Write, true),
            (owner("ann@example.com"), "example", Read, false),
            (owner("josé@example.com"), "example", Read, false),
            (owner("https://example.com/@ann"), "ann", Read, false),
            (owner("@bob, @Ann"), "ann", Read, true),
            (owner("@bob @acme/billing"), "ann", Write, false),
            (owner("@bob"), "ann", Admin, true),
            (Signers::OnlyAdmins, "ann", Write, false),
            (Signers::OnlyAdmins, "ann", Admin, true),
        ] {
            let backers = Backers {
                approvers: vec![account(login, access)],
                ..Backers::default()
            };
            let awaited = signers.awaited(&backers);
            assert_eq!(
                signers.signature(&backers).is_some(),
                signs,
                "{login}: {awaited}"
            );
        }
    }

    #[test]
    fn a_login_is_found_however_it_is_set_off() {
        for owner in [
            "@ann\n@bob\n",
            "Ann <@ann>",
            "@ann.",
            "@ann/@bob",
            "[@ann]",
            "@bob\t@ann",
        ] {
            let signs = |login| Signers::of_owner(Some(owner)).include(&account(login, Write));
            assert!(signs("ann") && !signs("eve"), "{owner}");
        }
    }

    #[test]
    fn an_author_does_not_sign_for_what_a_bot_pushed() {
        let pushed_by = |sender| {
            Signers::Writers.signature(&Backers {
                author: Some(account("ann", Write)),
                sender,
                ..Backers::default()
            })
        };
        assert_eq!(pushed_by(None).as_deref(), Some("ann"));
        assert_eq!(
            pushed_by(Some(account("bob", Write))).as_deref(),
            Some("ann")
        );
        assert_eq!(pushed_by(Some(account("app[bot]", Write))), None);
    }
}
