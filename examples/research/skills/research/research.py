from loadout import Skill, get_skill_client


class Research(Skill):
    def execute(self, url, question):
        crawled = get_skill_client("crawl").call(url=url)
        page = get_skill_client("extract").call(html=crawled["html"])
        summed = get_skill_client("summarize").call(**page, question=question)
        # A stand-in for a summary stays out of the archive, so that a later run can do better.
        archived = None
        if summed["by"] == "model":
            archived = get_skill_client("archive").call(**page, url=url, summary=summed["summary"])
        return {
            "title": page["title"],
            "summary": summed["summary"],
            "crawled_by": crawled["by"],
            "summarized_by": summed["by"],
            "archive": archived,
        }
