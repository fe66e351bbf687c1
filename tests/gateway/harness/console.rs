//! The console, over HTTP.

use reqwest::{RequestBuilder, Response, redirect::Policy};

use super::World;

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
