//! The console, over HTTP.

use reqwest::{RequestBuilder, Response, redirect::Policy};

use super::{World, eventually};

/// A signed-in browser.
pub struct Session {
    pub cookie: String,
    pub csrf: String,
}

pub fn request(world: &World, path: &str, form: Option<&[(&str, &str)]>) -> RequestBuilder {
    let client =
        reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap();
    let address = format!("{}/console{path}", world.url);
    form.map_or(client.get(&address), |fields| {
        client
            .post(&address)
            .body(url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
    })
}

pub fn header(response: &Response, name: &str) -> String {
    response.headers()[name].to_str().unwrap().to_owned()
}

impl World {
    /// A page that draws from the store, once it has read the site again.
    pub async fn console_page(&self, path: &str) -> String {
        self.console_page_as(&self.owner, path).await
    }

    pub async fn console_page_as(&self, token: &str, path: &str) -> String {
        let drawn = async |why: &str| {
            let page = request(self, path, None).query(&[(why, 1)]).bearer_auth(token);
            page.send().await.unwrap().text().await.unwrap()
        };
        let mut page = drawn("refresh").await;
        let is_settled = async || {
            page = drawn("following").await;
            !page.contains("data-refresh")
        };
        eventually("the page has been read again", is_settled).await;
        page
    }
}

impl Session {
    pub async fn begin(world: &World, proof: (&str, &str)) -> Self {
        let entered =
            request(world, "/sign-in", Some(&[proof, ("next", "//elsewhere.example")])).send().await.unwrap();
        let cookie = header(&entered, "set-cookie");
        assert!(
            cookie.contains("HttpOnly; SameSite=Lax; Path=/console") && !cookie.contains(proof.1),
            "{cookie}"
        );
        assert_eq!(header(&entered, "location"), "/console");
        let mut session = Self { cookie: cookie.split(';').next().unwrap().into(), csrf: String::new() };
        let page = session.get(world, "/accounts").send().await.unwrap().text().await.unwrap();
        session.csrf = page.split("name=\"csrf\" value=\"").nth(1).unwrap()[..64].into();
        session
    }

    pub fn get(&self, world: &World, path: &str) -> RequestBuilder {
        request(world, path, None).header("cookie", &self.cookie)
    }

    pub fn post(&self, world: &World, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        request(world, path, Some(&[fields, &[("csrf", &self.csrf)]].concat())).header("cookie", &self.cookie)
    }
}
