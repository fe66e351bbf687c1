//! A form that carries a file.

use std::convert::Infallible;

use axum::{
    body::{Body, Bytes, to_bytes},
    extract::{FromRequest, FromRequestParts, Request},
    response::{IntoResponse, Response},
};
use futures_util::stream;

use super::{error::ErrorPage, fields::Fields, guard, visitor::Visitor};
use crate::{domain::Code, operations::Gateway, runtime::files::LARGEST_INPUT_MIB};

/// Room for the other fields, and for what stands between them.
const BESIDE_THE_FILE: usize = 64 << 10;

/// A form from one of this visitor's own pages, and the bytes of its field `file`.
pub struct Uploaded(pub Visitor, pub Fields, pub Vec<u8>);

pub async fn upload_bytes(body: Body) -> Result<Bytes, Response> {
    to_bytes(body, ((LARGEST_INPUT_MIB as usize) << 20) + BESIDE_THE_FILE).await.map_err(|_| {
        ErrorPage::new(Code::InvalidRequest, &format!("the file is larger than {LARGEST_INPUT_MIB} MiB"))
            .into_response()
    })
}

async fn parts_of(content_type: &str, body: Bytes) -> multer::Result<(Fields, Vec<u8>)> {
    let whole = stream::iter([Ok::<_, Infallible>(body)]);
    let mut parts = multer::Multipart::new(whole, multer::parse_boundary(content_type)?);
    let (mut fields, mut file) = (Vec::new(), Vec::new());
    while let Some(part) = parts.next_field().await? {
        match part.name().unwrap_or_default().to_owned() {
            name if name == "file" => file = part.bytes().await?.into(),
            name => fields.push((name, part.text().await?)),
        }
    }
    Ok((fields.into(), file))
}

impl FromRequest<Gateway> for Uploaded {
    type Rejection = Response;

    async fn from_request(request: Request, gateway: &Gateway) -> Result<Self, Response> {
        let (mut parts, body) = request.into_parts();
        let visitor = Visitor::from_request_parts(&mut parts, gateway).await?;
        let form = parts_of(guard::text(&parts.headers, "content-type"), upload_bytes(body).await?).await;
        let (fields, file) = form.map_err(|error| {
            ErrorPage::new(Code::InvalidRequest, &format!("the upload cannot be read: {error}"))
                .into_response()
        })?;
        visitor.check_key(&fields).map_err(IntoResponse::into_response)?;
        Ok(Self(visitor, fields, file))
    }
}
