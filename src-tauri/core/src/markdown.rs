//! Untrusted Markdown as HTML that runs nothing and loads nothing.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut sanitiser = ammonia::Builder::default();
    sanitiser
        .rm_tags(["img", "area", "map"])
        .url_schemes(["http", "https", "mailto"].into())
        .add_tag_attributes("code", ["class"])
        .attribute_filter(|_, attribute, value| {
            let is_language = value.starts_with("language-") && !value.contains(char::is_whitespace);
            (attribute != "class" || is_language).then_some(value.into())
        });
    sanitiser
});

/// Images become links, and raw HTML is shown as text: a reader must see all that a model would.
pub fn render(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let events = Parser::new_ext(markdown, options).map(|event| match event {
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        other => other,
    });
    let mut html = String::with_capacity(markdown.len() * 3 / 2);
    pulldown_cmark::html::push_html(&mut html, events);
    SANITISER.clean(&html).to_string()
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn markup_stays_text_and_nothing_loads() {
        let html =
            render("<script>go()</script>\n\n![chart](https://example.com/a.png) [x](javascript:go())");
        assert!(html.contains("&lt;script&gt;go()"), "{html}");
        assert!(html.contains(r#"<a href="https://example.com/a.png""#), "{html}");
        assert!(!html.contains("<img") && !html.contains("javascript:"), "{html}");
    }

    #[test]
    fn code_keeps_its_language() {
        assert_eq!(render("```sh\nls\n```"), "<pre><code class=\"language-sh\">ls\n</code></pre>\n");
    }
}
