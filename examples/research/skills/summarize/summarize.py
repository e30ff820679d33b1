import textwrap

from loadout import APIError, Skill, TokenLimitExceededError, get_api_client, render_messages


class Summarize(Skill):
    def execute(self, title, text, question):
        try:
            # Loadout compacts `text` until the messages fit the window. The prompt names the model.
            messages = render_messages("page_summary", title=title, text=text, question=question)
            reply = get_api_client("deepseek").chat.completions.create(messages=messages)
            return {"summary": reply.choices[0].message.content, "by": "model"}
        except (APIError, TokenLimitExceededError) as error:
            self.logger.warning("giving the start of the text in place of a summary: %s", error)
            return {"summary": textwrap.shorten(text, self.config["excerpt_length"]), "by": "excerpt"}
