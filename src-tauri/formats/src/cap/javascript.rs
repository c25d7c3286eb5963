//! Parses a JavaScript body once, for its schema and for what the checks need to know about it.

use std::thread;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    BindingPattern, CallExpression, Expression, FormalParameters, IdentifierReference, ImportExpression,
    ObjectExpression, ObjectPropertyKind, Statement, StaticMemberExpression, UnaryOperator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::{GetSpan, SourceType};
use serde_json::{Map, Value, json};

use super::outline::LineIndex;
use crate::Problem;

const MAX_BODY_BYTES: usize = 512 * 1024;
const MAX_NESTING: usize = 256;

/// Stands in a store call for a value that only a run can know.
const UNKNOWN: Value = Value::Null;

#[derive(Default)]
pub struct Facts {
    pub schema: Option<Value>,
    /// Names that the script uses without defining them, each with its line.
    pub globals: Vec<(String, usize)>,
    /// Lines on which a promise is used as if it were its result.
    pub missing_awaits: Vec<(String, usize)>,
    /// The literal parts of each call to the store.
    pub store_calls: Vec<(Value, usize)>,
    pub calls_model: bool,
}

impl Facts {
    /// Bash has no syntax tree here, so only calls written as `store '{…}'` are seen.
    pub fn of_bash(body: &str, first_line: usize) -> Self {
        let lines = LineIndex::new(body, first_line);
        let store_calls = body.match_indices("store '").filter_map(|(offset, start)| {
            let (json, _) = body[offset + start.len()..].split_once('\'')?;
            Some((serde_json::from_str(json).ok()?, lines.line(offset)))
        });
        let mut words = body.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
        Self {
            store_calls: store_calls.collect(),
            calls_model: words.any(|word| word == "llm"),
            ..Self::default()
        }
    }
}

pub fn analyze(name: &str, body: &str, first_line: usize) -> Result<Facts, Problem> {
    let too_large = |cause: String| {
        Problem::new(format!("script `{name}` {cause}"), "Split it into smaller scripts.").at(first_line)
    };
    if body.len() > MAX_BODY_BYTES {
        return Err(too_large(format!("is larger than {} KB", MAX_BODY_BYTES / 1024)));
    }
    let stack =
        stack_for(body).ok_or_else(|| too_large(format!("nests deeper than {MAX_NESTING} brackets")))?;
    thread::scope(|scope| {
        let parser =
            thread::Builder::new().stack_size(stack).spawn_scoped(scope, || parse(name, body, first_line));
        let finished = parser.ok().and_then(|parser| parser.join().ok());
        finished.unwrap_or_else(|| Err(too_large("is too complex to check".into())))
    })
}

/// oxc recurses without a limit, and an overflow would end the process. Each level takes at least one
/// sign or space, so their number bounds the stack. Only the part that is used becomes memory.
fn stack_for(body: &str) -> Option<usize> {
    let (mut stack, mut depth) = (512 * 1024, 0_usize);
    for byte in body.bytes().filter(|byte| !byte.is_ascii_alphanumeric()) {
        stack += 2048;
        match byte {
            b'(' | b'[' | b'{' if depth == MAX_NESTING => return None,
            b'(' | b'[' | b'{' => (stack, depth) = (stack + 8192, depth + 1),
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(stack)
}

fn parse(name: &str, body: &str, first_line: usize) -> Result<Facts, Problem> {
    // The worker evaluates the body as an expression too, which lets `async function () {}` go unnamed.
    let source = format!("0,{body}");
    let lines = LineIndex::new(&source, first_line);
    let one_function = "A script is one function, as in `async ({name}) => { … }`; helpers go inside it.";
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, &source, SourceType::script()).parse();
    let built = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
    if let Some(error) = parsed.diagnostics.errors().chain(built.diagnostics.errors()).next() {
        let offset = error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0);
        let fix = if offset <= 2 { one_function } else { "Correct the JavaScript on that line." };
        let cause = format!("script `{name}` does not parse: {}", error.message);
        return Err(Problem::new(cause, fix).at(lines.line(offset)));
    }
    let statements = &parsed.program.body;
    let parameters =
        statements.first().filter(|_| statements.len() == 1).and_then(parameters).ok_or_else(|| {
            let offset = statements.get(1).map_or(0, |second| second.span().start as usize);
            Problem::new(format!("script `{name}` is not a single function"), one_function)
                .at(lines.line(offset))
        })?;
    let facts = Facts { schema: Some(schema(parameters)), ..Facts::default() };
    let mut reader = Reader { scoping: built.semantic.scoping(), lines, facts };
    reader.visit_program(&parsed.program);
    Ok(reader.facts)
}

fn parameters<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s FormalParameters<'a>> {
    let Statement::ExpressionStatement(statement) = statement else { return None };
    let Expression::SequenceExpression(sequence) = &statement.expression else { return None };
    let [_, function] = sequence.expressions.as_slice() else { return None };
    match function.without_parentheses() {
        Expression::ArrowFunctionExpression(arrow) => Some(&arrow.params),
        Expression::FunctionExpression(function) => Some(&function.params),
        _ => None,
    }
}

fn schema(parameters: &FormalParameters) -> Value {
    let mut properties = Map::new();
    if let Some(BindingPattern::ObjectPattern(pattern)) = parameters.items.first().map(|first| &first.pattern)
    {
        for property in &pattern.properties {
            let Some(name) = property.key.static_name() else { continue };
            let default = match &property.value {
                BindingPattern::AssignmentPattern(assignment) => literal(&assignment.right),
                _ => None,
            };
            properties.insert(name.into(), default.map_or(json!({}), |value| json!({ "default": value })));
        }
    }
    json!({ "type": "object", "properties": properties })
}

/// The JSON value of an expression that is made of literals alone.
fn literal(expression: &Expression) -> Option<Value> {
    let number = |value: f64| {
        let is_whole = value.fract() == 0.0 && value.abs() < 2_f64.powi(53);
        if is_whole {
            Some(json!(value as i64))
        } else {
            serde_json::Number::from_f64(value).map(Value::Number)
        }
    };
    match expression.without_parentheses() {
        Expression::NullLiteral(_) => Some(Value::Null),
        Expression::BooleanLiteral(boolean) => Some(boolean.value.into()),
        Expression::NumericLiteral(numeric) => number(numeric.value),
        Expression::StringLiteral(string) => Some(string.value.as_str().into()),
        Expression::TemplateLiteral(template) => Some(template.single_quasi()?.as_str().into()),
        Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::UnaryNegation => {
            number(-literal(&unary.argument)?.as_f64()?)
        }
        Expression::ArrayExpression(array) => {
            array.elements.iter().map(|element| literal(element.as_expression()?)).collect()
        }
        Expression::ObjectExpression(object) => {
            entries(object).map(|entry| entry.and_then(|(key, value)| Some((key, literal(value)?)))).collect()
        }
        _ => None,
    }
}

/// As much of a value as the source shows, looking through `JSON.stringify`.
fn partial(expression: &Expression) -> Value {
    match expression.without_parentheses() {
        Expression::ObjectExpression(object) => {
            entries(object).flatten().map(|(key, value)| (key, partial(value))).collect()
        }
        Expression::ArrayExpression(array) => {
            array.elements.iter().map(|element| element.as_expression().map_or(UNKNOWN, partial)).collect()
        }
        Expression::CallExpression(call) if call.callee.is_specific_member_access("JSON", "stringify") => {
            first_argument(call).map_or(UNKNOWN, partial)
        }
        other => literal(other).unwrap_or(UNKNOWN),
    }
}

/// An object's properties; `None` for a spread or a computed key.
fn entries<'s, 'a>(
    object: &'s ObjectExpression<'a>,
) -> impl Iterator<Item = Option<(String, &'s Expression<'a>)>> {
    object.properties.iter().map(|property| match property {
        ObjectPropertyKind::ObjectProperty(property) => {
            Some((property.key.static_name()?.into(), &property.value))
        }
        ObjectPropertyKind::SpreadProperty(_) => None,
    })
}

fn first_argument<'s, 'a>(call: &'s CallExpression<'a>) -> Option<&'s Expression<'a>> {
    call.arguments.first()?.as_expression()
}

struct Reader<'s> {
    scoping: &'s Scoping,
    lines: LineIndex,
    facts: Facts,
}

impl Reader<'_> {
    fn line(&self, node: &impl GetSpan) -> usize {
        self.lines.line(node.span().start as usize)
    }

    fn global<'e>(&self, expression: &'e Expression) -> Option<&'e str> {
        let identifier = expression.get_identifier_reference()?;
        (!self.scoping.has_binding(identifier.reference_id())).then_some(identifier.name.as_str())
    }

    fn note_unawaited(&mut self, used: &Expression) {
        if let Expression::CallExpression(call) = used
            && let Some(name @ ("sh" | "cat" | "gh" | "rg" | "haiku" | "store" | "web")) =
                self.global(&call.callee)
        {
            self.facts.missing_awaits.push((name.to_owned(), self.line(used)));
        }
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        if !self.scoping.has_binding(identifier.reference_id()) {
            self.facts.calls_model |= matches!(identifier.name.as_str(), "haiku" | "llm");
            self.facts.globals.push((identifier.name.as_str().to_owned(), self.line(identifier)));
        }
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        self.facts.globals.push(("import".into(), self.line(import)));
        walk::walk_import_expression(self, import);
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        let property = member.property.name.as_str();
        if self.global(&member.object) == Some("globalThis") && super::lint::replacement(property).is_some() {
            self.facts.globals.push((property.to_owned(), self.line(member)));
        }
        if !matches!(property, "then" | "catch" | "finally") {
            self.note_unawaited(&member.object);
        }
        walk::walk_static_member_expression(self, member);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Some(argument) = first_argument(call) {
            if call.callee.is_specific_member_access("JSON", "parse") {
                self.note_unawaited(argument);
            }
            if self.global(&call.callee).is_some_and(|name| name == "store" || name.ends_with("__cap_store"))
            {
                self.facts.store_calls.push((partial(argument), self.line(call)));
            }
        }
        walk::walk_call_expression(self, call);
    }
}
