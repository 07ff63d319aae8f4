<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000015</article-id><article-id pub-id-type="doi">10.5555/invented.osier</article-id>
<title-group><article-title>Does a month of moss calm restless masons? (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in masons with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults between two kinds of moss, with no plain bath.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Peat moss bath (n = 35)</th><th>Rock moss bath (n = 37)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>24.4 (3.7)</td><td>24.2 (4.1)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>17.2 (5.2)</td><td>18.1 (5.9)</td></tr>
<tr><td>Fidget score at 6 months</td><td>18.5 (6.7)</td><td>17.7 (5.2)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
