import pandas as pd

import sparktopic as st


def test_a_set_lists_its_words_in_the_order_of_the_text():
    # The last word is the commonest, so the order of word ids is the wrong one.
    texts = [["port", "au", "prince", f"x{i}"] for i in range(5)] + [["prince"], ["au", "prince"]]
    texts += [[f"y{i}"] for i in range(30)]
    frame = pd.DataFrame({"text": texts})
    model = st.WordSetMiner(plainSets=True, minSupport=5).fit(frame)
    found = {tuple(words) for words in model.sets["words"]}
    assert {("port", "au"), ("au", "prince"), ("port", "au", "prince")} <= found
    held = model.transform(frame)["wordSets"]
    assert {tuple(words) for words in held[0]} == found
    assert [tuple(words) for words in held[6]] == [("au", "prince")]
