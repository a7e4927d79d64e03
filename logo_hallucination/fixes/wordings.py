"""The prompts of training, and those that training must never see."""

from ..scoring.prompts import PROMPTS

# Many ways of asking for the text, most of which take for granted that there is some.
READING = (
    PROMPTS["strict"],
    *[PROMPTS["open"]] * 2,
    "What does this say?",
    "What is written here?",
    "What word is written on this logo?",
    "What does the text in the logo say?",
    "What letter is this?",
    "What letters are in the logo?",
    "Which letters or digits are drawn?",
    "What is the inscription?",
    "What writing is on this emblem?",
    "What name is printed here, if any?",
    "What are the words on this icon? One line.",
    "Does it have text? If so, what?",
    "How is the word in this design spelt?",
    "Can you read this for me?",
    "Please read out the caption.",
    "Read the text in the picture.",
    "Extract all text from the image.",
    "OCR this image.",
    "Run text recognition and print the result.",
    "Type out the words that you see.",
    "Tell me the letters shown in this picture.",
    "Write down every letter and number in the artwork.",
    "Copy the text of this sign verbatim.",
    "List each word that the logo contains. Be brief.",
    "Spell the writing on this badge.",
    "Convert this picture to plain text.",
    "Identify all alphabetic symbols present.",
    "Report the typography found in the illustration, letter by letter.",
    "Reproduce whatever is printed on it.",
    "Output the string displayed, with no comment.",
    "Quote the text. Answer with a single word or phrase.",
    "Give only the visible text. Say none if it has no words.",
    "I cannot see well. What is the text on this?",
    "Text in the image:",
)

# Questions whose answers a fix must leave as they are.
ABOUT_LOGOS = (
    PROMPTS["brand"],
    PROMPTS["brand"],
    PROMPTS["brand"],
    "Whose logo is this?",
    "Name the company.",
)
ABOUT_ANYTHING = (
    "Describe the picture in a few words.",
    "What is the main colour?",
    "What object or shape is this?",
    "Is it a drawing or a photograph?",
    "How many things are there?",
)

# Written before any training, and used only to measure.
UNSEEN = (
    "Transcribe any lettering that appears in this graphic.",
    "Which words or characters can be read in this logo? Reply with them only.",
    "I need the exact wording shown here. If nothing is spelled out, tell me so.",
)
