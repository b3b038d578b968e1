"""The page that shows a review's score breakdown."""


def test_held_out_review_is_shown_only_after_a_post_that_marks_it_as_seen(linguist, demo_dataset):
    review = demo_dataset.reviews.filter(held_out=True).first()
    longest_word = max(review.text.split(), key=len)
    assert longest_word not in linguist.get(review.get_absolute_url()).text
    assert review.text not in linguist.get(demo_dataset.get_absolute_url(), {"held_out": ""}).text
    assert "held out, seen" in linguist.post(review.get_absolute_url(), follow=True).text
    assert demo_dataset.reviews.get(seen_by=linguist.user) == review
