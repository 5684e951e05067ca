//! `origin`: fetching, pushing, and telling whether an address means this repository.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use url::Url;

use super::{Git, Repository, refusal};
use crate::{
    config::GitHub,
    error::{Code, Error, Result},
};

/// The pauses before each further try, after a server's error.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(2)];
/// How many commits a branch is first taken to be ahead of a shallow clone.
const MOST_COMMITS_AHEAD: usize = 20;

impl Repository {
    pub async fn origin(&self) -> Result<Option<String>> {
        self.git.ask(&["remote", "get-url", "origin"]).await
    }

    /// Adds the token for each address of `origin` that is on the configured GitHub.
    async fn authorized(&self, git: Git, github: Option<&GitHub>) -> Result<Git> {
        let mut git = git.for_remote();
        let Some(github) = github else { return Ok(git) };
        let pushing = self.git.ask(&["remote", "get-url", "--push", "origin"]).await?;
        for address in [self.origin().await?, pushing].into_iter().flatten() {
            let Ok(url) = Url::parse(&address) else { continue };
            if is_served_by(&url, &github.base_url) && url.password().is_none() {
                let key = format!("http.{url}.extraheader");
                let credential = STANDARD.encode(format!("x-access-token:{}", github.token));
                // The empty value drops a header that a CI checkout left. Two would be refused.
                git = git
                    .with_config(&key, "")
                    .with_config(&key, &format!("Authorization: Basic {credential}"));
            }
        }
        Ok(git)
    }

    /// The head of a branch on `origin`, of which a shallow clone gets only the last commits. The
    /// user's remote-tracking refs stay as they are.
    pub async fn fetch(&self, branch: &str, github: Option<&GitHub>) -> Result<String> {
        let name = format!("refs/heads/{branch}");
        if !self.is_shallow().await? {
            return self.fetch_named(&name, None, github).await;
        }
        match self.listed_head(branch, github).await? {
            Some(head) if self.has_commit(&head).await? => Ok(head),
            _ => self.fetch_last_commits(&name, github).await,
        }
    }

    /// A depth also cuts off history that is here, so it has to reach beyond that.
    async fn fetch_last_commits(&self, name: &str, github: Option<&GitHub>) -> Result<String> {
        let here = self.count_commits().await?;
        let depth = format!("--depth={}", here + MOST_COMMITS_AHEAD);
        let head = self.fetch_named(name, Some(depth.as_str()), github).await?;
        if self.count_commits().await? >= here {
            return Ok(head);
        }
        // The branch is further ahead, and the cut fell among the commits that were here.
        let depth = format!("--depth={}", 2 * here + MOST_COMMITS_AHEAD);
        self.fetch_named(name, Some(depth.as_str()), github).await
    }

    async fn count_commits(&self) -> Result<usize> {
        self.git.run(&["rev-list", "--count", "--all"]).await?.parse().map_err(Error::internal)
    }

    /// Makes sure that a commit is here. A CI checkout may have only the merge commit above it.
    pub async fn fetch_commit(&self, commit: &str, github: Option<&GitHub>) -> Result<()> {
        if !self.has_commit(commit).await? {
            let depth = self.is_shallow().await?.then_some("--depth=1");
            self.fetch_named(commit, depth, github).await?;
        }
        Ok(())
    }

    /// Fetches `more` commits of the history of `commit`, beyond those that a shallow clone has. An
    /// `origin` that does not answer leaves the clone as it is.
    pub async fn deepen(&self, commit: &str, more: usize, github: Option<&GitHub>) -> Result<()> {
        match self.fetch_named(commit, Some(&format!("--deepen={more}")), github).await {
            Err(error) if error.code != Code::Git => Err(error),
            _ => Ok(()),
        }
    }

    /// `depth` is an option of `git fetch`. Without one, a commit that does not stand on a shallow
    /// clone's own brings its whole history along.
    async fn fetch_named(
        &self,
        name: &str,
        depth: Option<&str>,
        github: Option<&GitHub>,
    ) -> Result<String> {
        let landing = format!("refs/fixwright/fetched/{:016x}", fastrand::u64(..));
        let git = self.authorized(self.git.without_hooks(), github).await?;
        let refspec = format!("+{name}:{landing}");
        let mut arguments = vec![
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--no-recurse-submodules",
            "--refmap=",
        ];
        arguments.extend(depth);
        arguments.extend(["origin", refspec.as_str()]);
        let fetched = run_on_origin(&git, &arguments).await;
        let commit = self.resolve(&landing).await;
        self.delete_ref(&landing).await?;
        fetched?;
        commit?.ok_or_else(|| Error::internal("a fetched ref is gone"))
    }

    /// The head of a branch on `origin`, or `None` when it has no such branch. It is fetched with no
    /// depth, so that it shows whether a commit is part of it.
    pub async fn remote_branch(
        &self,
        branch: &str,
        github: Option<&GitHub>,
    ) -> Result<Option<String>> {
        if self.listed_head(branch, github).await?.is_none() {
            return Ok(None);
        }
        self.fetch_named(&format!("refs/heads/{branch}"), None, github).await.map(Some)
    }

    /// The same for the branch of a fix, of which a shallow clone gets only the last commits.
    pub async fn remote_fix(
        &self,
        branch: &str,
        github: Option<&GitHub>,
    ) -> Result<Option<String>> {
        if !self.is_shallow().await? {
            return self.remote_branch(branch, github).await;
        }
        let Some(head) = self.listed_head(branch, github).await? else { return Ok(None) };
        if self.has_commit(&head).await? {
            return Ok(Some(head));
        }
        self.fetch_last_commits(&format!("refs/heads/{branch}"), github).await.map(Some)
    }

    async fn listed_head(&self, branch: &str, github: Option<&GitHub>) -> Result<Option<String>> {
        let git = self.authorized(self.git.clone(), github).await?;
        let name = format!("refs/heads/{branch}");
        let listed = run_on_origin(&git, &["ls-remote", "origin", &name]).await?;
        let head = listed.lines().filter_map(|it| it.split_once('\t')).find(|it| it.1 == name);
        Ok(head.map(|it| it.0.to_owned()))
    }

    /// Sets a branch on `origin`, and fails unless its head is `replaced`, or with `None` it is new. `git` says
    /// where hooks run. A shallow clone is deepened if `origin` lacks the commits before it.
    pub async fn push(
        &self,
        git: &Git,
        commit: &str,
        branch: &str,
        replaced: Option<&str>,
        github: Option<&GitHub>,
    ) -> Result<()> {
        let git = self.authorized(git.clone(), github).await?;
        let lease = format!("--force-with-lease=refs/heads/{branch}:{}", replaced.unwrap_or(""));
        let refspec = format!("{commit}:refs/heads/{branch}");
        let arguments = [
            "push",
            "--quiet",
            "--no-follow-tags",
            "--recurse-submodules=no",
            &lease,
            "origin",
            &refspec,
        ];
        let refused = match run_on_origin(&git, &arguments).await {
            Err(error) if refusal::needs_more_history(&error) => error,
            pushed => return pushed.map(drop),
        };
        let base = self.git.run(&["rev-parse", &format!("{commit}^")]).await?;
        match self.fetch_named(&base, Some("--unshallow"), github).await {
            Ok(_) => run_on_origin(&git, &arguments).await.map(drop),
            Err(error) if error.code == Code::Git => Err(refused),
            Err(error) => Err(error),
        }
    }

    /// Refuses a case that was saved in another repository.
    pub async fn check_is(&self, address: &str, github: Option<&GitHub>) -> Result<()> {
        let configured =
            self.git.ask(&["config", "--get-regexp", r"^remote\..*\.(push)?url$"]).await?;
        let remotes =
            configured.iter().flat_map(|it| it.lines()).filter_map(|line| line.split_once(' '));
        let mut known: Vec<_> = remotes.map(|(_, address)| short_name(address)).collect();
        known.extend(self.origin().await?.as_deref().map(short_name));
        known.extend(github.map(|it| short_name(&format!("{}/{}", it.owner, it.repo))));
        let name = short_name(address);
        let is_this_folder = name == short_name(&self.root.to_string_lossy());
        if name.is_empty() || known.is_empty() || known.contains(&name) || is_this_folder {
            return Ok(());
        }
        let problem = format!(
            "names the repository {name}, but `workDir` is a checkout of {}. Give the case to a \
             loop whose `workDir` is that repository.",
            known[0]
        );
        Err(Error::case("script.repository.url", problem))
    }
}

/// Runs a command that reaches `origin` and can be repeated.
async fn run_on_origin(git: &Git, arguments: &[&str]) -> Result<String> {
    let mut result = git.run(arguments).await;
    for pause in PAUSES {
        if !result.as_ref().is_err_and(refusal::is_server_error) {
            break;
        }
        tokio::time::sleep(pause).await;
        result = git.run(arguments).await;
    }
    result.map_err(refusal::with_remedy)
}

/// `owner/repo`. The host is left out, since ssh aliases and mirrors give one repository several.
pub fn short_name(address: &str) -> String {
    let address = address.trim().trim_end_matches('/').trim_end_matches(".git").to_lowercase();
    let address = address.rsplit('@').next().unwrap_or("");
    let mut parts: Vec<_> =
        address.rsplit(['/', ':', '\\']).filter(|it| !it.is_empty()).take(2).collect();
    parts.reverse();
    parts.join("/")
}

/// The host in a URL, or in the form `git@host:path`.
pub fn host_of(address: &str) -> Option<&str> {
    let found = crate::text::regex!(r"^(?:\w+://)?(?:[^/]*@)?([\w.-]+)[:/]").captures(address)?;
    Some(found.get(1)?.as_str())
}

/// GitHub's API is on the repository's own host, or on `api.` in front of it.
fn is_served_by(remote: &Url, api: &Url) -> bool {
    let host = api.host_str().unwrap_or("");
    remote.scheme() == api.scheme()
        && remote.port() == api.port()
        && [Some(host), host.strip_prefix("api.")].contains(&Some(remote.host_str().unwrap_or("?")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_address_has_one_name() {
        for address in
            ["https://x:y@github.com/Acme/Shop.git", "git@work:acme/shop", "ssh://h:22/acme/shop/"]
        {
            assert_eq!(short_name(address), "acme/shop");
        }
    }

    #[test]
    fn the_token_goes_only_to_its_own_host() {
        let served =
            |remote, api| is_served_by(&Url::parse(remote).unwrap(), &Url::parse(api).unwrap());
        assert!(served("https://github.com/a/b", "https://api.github.com"));
        assert!(served("https://git.example/a/b", "https://git.example/api/v3"));
        assert!(!served("https://other.example/a/b", "https://api.github.com"));
        assert!(!served("http://github.com/a/b", "https://api.github.com"));
    }
}
