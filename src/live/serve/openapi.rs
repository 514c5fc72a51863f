//! The OpenAPI description, made from the types that the parts really take and give.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::api::{RELOAD_TABLE, ReloadTable};
use crate::machine::{Protocol, Schemas};

/// OpenAPI 3.1, whose schemas are JSON Schema 2020-12.
pub fn describe(protocols: &[Protocol]) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let mut generator = SchemaGenerator::new(settings);
    let mut paths = Map::new();
    let plain =
        |summary: &str| json!({"summary": summary, "responses": {"200": {"description": summary}}});
    let mut health = plain("Whether the server can commit");
    health["security"] = json!([]);
    health["responses"]["503"] = json!({"description": "It cannot"});
    paths.insert("/health".into(), json!({"get": health}));
    paths.insert("/metrics".into(), json!({"get": plain("Prometheus metrics")}));
    paths.insert("/openapi.json".into(), json!({"get": plain("This description")}));

    for protocol in protocols {
        let schemas = (protocol.schemas)(&mut generator);
        let mut calls = variants(schemas.request.as_value());
        if protocol.part == RELOAD_TABLE.0 {
            let body = ReloadTable::json_schema(&mut generator).to_value();
            calls.push((RELOAD_TABLE.1.to_owned(), body["description"].clone(), body));
        }
        for (name, summary, body) in calls {
            let post = operation(protocol.part, &name, summary, body, &schemas);
            paths.insert(format!("/v1/{}/{name}", protocol.part), json!({"post": post}));
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "liveops", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": generator.take_definitions(true),
        },
    })
}

/// The name, description and fields of each variant of an externally tagged enum.
fn variants(schema: &Value) -> Vec<(String, Value, Value)> {
    let variant = |variant: &Value| {
        let (name, fields) = variant["properties"].as_object()?.iter().next()?;
        Some((name.clone(), variant["description"].clone(), fields.clone()))
    };
    schema["oneOf"].as_array().into_iter().flatten().filter_map(variant).collect()
}

fn operation(part: &str, name: &str, summary: Value, body: Value, schemas: &Schemas) -> Value {
    let content = |schema: Value| json!({"application/json": {"schema": schema}});
    let failure = |description: &str| {
        let schema = json!({"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}});
        json!({"description": description, "content": content(schema)})
    };
    let refused = json!({
        "type": "object",
        "required": ["error", "refusal"],
        "properties": {"error": {"type": "string"}, "refusal": schemas.refusal},
    });
    json!({
        "operationId": format!("{part}_{name}"),
        "tags": [part],
        "description": summary.as_str().unwrap_or(name),
        "requestBody": {"content": content(body)},
        "responses": {
            "200": {"description": "Done, and durable", "content": content(schemas.reply.as_value().clone())},
            "400": failure("The body is not valid"),
            "401": failure("No valid token"),
            "403": failure("This call needs the operator's token"),
            "408": failure("The body did not arrive in time"),
            "409": {"description": "Refused; nothing changed", "content": content(refused)},
            "413": failure("The body is too large"),
            "503": failure("Overloaded or recovering. It may have taken effect: repeat it after Retry-After"),
        },
    })
}
