"""The methods, to paste into a paper, and the works that they cite."""

from stabcore.report.findings import FullFindings
from stabcore.report.words.references import REFERENCES
from stabcore.report.words.topics import PARAGRAPHS


def methods(findings: FullFindings) -> dict[str, str]:
    """Each paragraph by its title."""
    paragraphs = {
        title: " ".join(sentence for topic in topics for sentence in topic.methods(findings))
        for title, topics in PARAGRAPHS.items()
    }
    return {title: text for title, text in paragraphs.items() if text}


def references(findings: FullFindings) -> list[str]:
    """In alphabetical order."""
    text = " ".join(methods(findings).values())
    return sorted(work for cited, work in REFERENCES.items() if cited in text)
